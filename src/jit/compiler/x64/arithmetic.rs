//! Integer and float operations. Each clobbers `rax`, `r11`, `xmm15` and the flags, and its result may share a
//! register with either operand.

use super::assembler::*;
use super::emitter::Emitter;
use super::registers::Location;
use crate::jit::ir::{FloatOp, IntOp, MathOp, Op, Value};

pub fn immediate(location: Location) -> Option<i32> {
    if let Location::Constant(value) = location { value.try_into().ok() } else { None }
}

/// For a divisor of at least 2, the multiplier (less 2^64) and the shift that divide by it, after Granlund and Montgomery.
fn reciprocal(divisor: i64) -> (i64, i8) {
    let bits = (divisor - 1).ilog2() + 1;
    (((1u128 << (i64::BITS - 1 + bits)) / divisor as u128 + 1) as i64, bits as i8 - 1)
}

macro_rules! binary {
    ($emitter:ident, $mnemonic:ident, $to:ident, $right:ident) => {
        match immediate($right) {
            Some(value) => {
                let start = $emitter.a.code.ops.len();
                asm!($emitter.a; $mnemonic Rq($to), value);
                $emitter.a.shorten_immediate(start);
            }
            None => {
                let right = $emitter.in_register($right, R11);
                asm!($emitter.a; $mnemonic Rq($to), Rq(right));
            }
        }
    };
}

impl Emitter<'_> {
    /// `to = to op right`, leaving the operation's flags.
    pub fn in_place(&mut self, op: IntOp, to: Register, right: Location) {
        match op {
            IntOp::Add => binary!(self, add, to, right),
            IntOp::Sub => binary!(self, sub, to, right),
            IntOp::And => binary!(self, and, to, right),
            IntOp::Or => binary!(self, or, to, right),
            IntOp::Xor => binary!(self, xor, to, right),
            IntOp::Mul => match immediate(right) {
                Some(value) => asm!(self.a; imul Rq(to), Rq(to), value),
                None => {
                    let right = self.in_register(right, R11);
                    asm!(self.a; imul Rq(to), Rq(right));
                }
            },
            IntOp::Shl | IntOp::Sar => match (op, right) {
                (IntOp::Shl, Location::Constant(count)) => asm!(self.a; shl Rq(to), count as i8 & 63),
                (_, Location::Constant(count)) => asm!(self.a; sar Rq(to), count as i8 & 63),
                (IntOp::Shl, Location::Int(count)) => asm!(self.a; shlx Rq(to), Rq(to), Rq(count)),
                (_, Location::Int(count)) => asm!(self.a; sarx Rq(to), Rq(to), Rq(count)),
                _ => unreachable!("operands are in registers"),
            },
            IntOp::Div | IntOp::Mod => unreachable!("division has its own emitter"),
        }
    }

    pub fn compare(&mut self, left: Register, right: Location) {
        if right == Location::Constant(0) {
            asm!(self.a; test Rq(left), Rq(left))
        } else {
            binary!(self, cmp, left, right)
        }
    }

    fn ordered(op: IntOp, to: Register, left: Location, right: Location) -> (Location, Location) {
        let swaps = op.commutes() && (right == Location::Int(to) || matches!(left, Location::Constant(_)));
        if swaps { (right, left) } else { (left, right) }
    }

    pub fn int(&mut self, op: IntOp, to: Register, left: Location, right: Location) {
        let (left, right) = Self::ordered(op, to, left, right);
        match (op, left, immediate(right)) {
            (IntOp::Div | IntOp::Mod, ..) => return self.divide(op, to, left, right),
            (IntOp::Add, Location::Int(base), Some(offset)) if base != to => {
                return self.a.address(to, Memory::Based(base, offset));
            }
            _ => {}
        }
        let work = if right == Location::Int(to) && left != right { RAX } else { to };
        self.transfer(Location::Int(work), left);
        self.in_place(op, work, right);
        self.a.copy(to, work);
    }

    pub fn checked(&mut self, value: Value, op: IntOp, to: Register, left: Location, right: Location) {
        let (left, right) = Self::ordered(op, to, left, right);
        let mut exit = self.exit_stub(value);
        let can_undo = left == Location::Int(to) && left != right && op != IntOp::Mul;
        let work = if can_undo || right != Location::Int(to) && !self.snapshot_reads(value, to) { to } else { RAX };
        if can_undo {
            exit = self.out_of_line(move |emitter| {
                emitter.in_place(if op == IntOp::Add { IntOp::Sub } else { IntOp::Add }, to, right);
                emitter.a.jump(exit);
            });
        }
        if let (IntOp::Mul, Location::Int(left), Some(factor)) = (op, left, immediate(right)) {
            asm!(self.a; imul Rq(work), Rq(left), factor);
        } else {
            self.transfer(Location::Int(work), left);
            self.in_place(op, work, right);
        }
        self.a.jump_if(Flag::OVERFLOW, exit);
        self.a.copy(to, work);
    }

    /// Keeps `rdx`, in `xmm15` meanwhile.
    fn divide(&mut self, op: IntOp, to: Register, dividend: Location, divisor: Location) {
        if to != RDX {
            asm!(self.a; vmovq xmm15, rdx);
        }
        if let Location::Constant(divisor @ 2..) = divisor {
            let (multiplier, shift) = reciprocal(divisor);
            self.transfer(Location::Int(R11), dividend);
            self.a.constant(RAX, multiplier);
            asm!(self.a; imul r11; add rdx, r11; sar rdx, shift; mov rax, r11; shr rax, 63; add rax, rdx);
            if op == IntOp::Mod {
                self.a.constant(RDX, divisor.wrapping_neg());
                asm!(self.a; imul rax, rdx; add rax, r11);
            }
        } else {
            self.transfer(Location::Int(R11), divisor);
            self.transfer(Location::Int(RAX), dividend);
            // Dividing 32-bit numbers takes a fraction of the time.
            let done = self.a.label();
            let wide = self.out_of_line(move |emitter| {
                asm!(emitter.a; cqo; idiv r11);
                emitter.a.jump(done);
            });
            asm!(self.a; mov rdx, rax; or rdx, r11; shr rdx, 32);
            self.a.jump_if(!Flag::EQUAL, wide);
            asm!(self.a; div r11d);
            self.a.bind(done);
            if op == IntOp::Mod {
                self.a.copy(RAX, RDX);
            }
        }
        if to != RDX {
            asm!(self.a; vmovq rdx, xmm15);
        }
        self.a.copy(to, RAX);
    }

    pub fn element(&mut self, shift: u8, to: Register, base: Location, index: Location) {
        let base = self.in_register(base, R11);
        if let Some(offset) = immediate(index).and_then(|index| index.checked_mul(1 << shift)) {
            return self.a.address(to, Memory::Based(base, offset));
        }
        let index = self.in_register(index, RAX);
        match shift {
            0 => asm!(self.a; lea Rq(to), [Rq(base) + Rq(index)]),
            3 => asm!(self.a; lea Rq(to), [Rq(base) + Rq(index) * 8]),
            4 => asm!(self.a; lea rax, [Rq(index) + Rq(index)]; lea Rq(to), [Rq(base) + rax * 8]),
            _ => asm!(self.a; imul rax, Rq(index), 1 << shift; lea Rq(to), [Rq(base) + rax]),
        }
    }

    pub fn float(&mut self, op: FloatOp, to: Register, left: Location, right: Location) {
        let left = self.in_float_register(left);
        macro_rules! apply {
            ($mnemonic:ident) => {
                match right {
                    Location::Float(right) => asm!(self.a; $mnemonic Rx(to), Rx(left), Rx(right)),
                    Location::Constant(bits) => asm_memory!(self.a; [$mnemonic Rx(to), Rx(left), QWORD] self.float_constant(bits); []),
                    _ => unreachable!("operands are in registers"),
                }
            };
        }
        match op {
            FloatOp::Add => apply!(vaddsd),
            FloatOp::Sub => apply!(vsubsd),
            FloatOp::Mul => apply!(vmulsd),
            FloatOp::Div => apply!(vdivsd),
        }
    }

    pub fn math(&mut self, op: MathOp, to: Register, operand: Location) {
        // Rounding modes, with the inexact exception suppressed.
        const DOWN: i8 = 0b1001;
        const UP: i8 = 0b1010;
        let from = self.in_float_register(operand);
        match op {
            MathOp::Sqrt => asm!(self.a; vsqrtsd Rx(to), Rx(from), Rx(from)),
            MathOp::Abs => asm!(self.a; vpsllq Rx(to), Rx(from), 1; vpsrlq Rx(to), Rx(to), 1),
            MathOp::Floor => asm!(self.a; vroundsd Rx(to), Rx(from), Rx(from), DOWN),
            MathOp::Ceil => asm!(self.a; vroundsd Rx(to), Rx(from), Rx(from), UP),
        }
    }

    pub fn convert(&mut self, op: Op, to: Register, operand: Location) {
        let from = if matches!(op, Op::Truncate | Op::FloatBits) {
            self.in_float_register(operand)
        } else {
            self.in_register(operand, RAX)
        };
        match op {
            // Zeroing first keeps the conversion from waiting for the register's last writer.
            Op::IntToFloat => asm!(self.a; vxorps Rx(to), Rx(to), Rx(to); vcvtsi2sd Rx(to), Rx(to), Rq(from)),
            Op::Truncate => asm!(self.a; vcvttsd2si Rq(to), Rx(from)),
            Op::FloatBits => asm!(self.a; vmovq Rq(to), Rx(from)),
            _ => asm!(self.a; vmovq Rx(to), Rq(from)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::reciprocal;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 20_000, ..Default::default() })]

        #[test]
        fn multiplying_by_the_reciprocal_divides(
            dividend in prop_oneof![any::<i64>(), -100..100i64, Just(i64::MIN), Just(i64::MAX)],
            divisor in prop_oneof![2..i64::MAX, 2..100i64, (1..63u32).prop_map(|bit| 1 << bit), Just(i64::MAX)],
        ) {
            let (multiplier, shift) = reciprocal(divisor);
            let high = ((i128::from(dividend) * i128::from(multiplier)) >> 64) as i64;
            prop_assert_eq!((high.wrapping_add(dividend) >> shift) + i64::from(dividend < 0), dividend / divisor);
        }
    }
}
