//! Integer operations that take more than one choice of instruction.

use super::encoder::{Encoder, Flag, asm, asm_short};
use super::registers::{R11, RAX, RDX};
use crate::jit::compiler::machine::{Location, Register, reciprocal};
use crate::jit::ir::IntOp;

/// `to = to op right`, leaving the operation's flags. A wide constant goes through `r11`, or `rax` if that is `to`.
pub fn in_place(a: &mut Encoder, op: IntOp, to: Register, right: Location) {
    let scratch = if to == R11 { RAX } else { R11 };
    macro_rules! binary {
        ($mnemonic:ident) => {
            match right.small() {
                Some(value) => asm_short!(a; $mnemonic Rq(to), value),
                None => {
                    let right = a.in_register(right, scratch);
                    asm!(a; $mnemonic Rq(to), Rq(right));
                }
            }
        };
    }
    match op {
        IntOp::Add => binary!(add),
        IntOp::Sub => binary!(sub),
        IntOp::And => binary!(and),
        IntOp::Or => binary!(or),
        IntOp::Xor => binary!(xor),
        IntOp::Mul => match right.small() {
            Some(value) => asm_short!(a; imul Rq(to), Rq(to), value),
            None => {
                let right = a.in_register(right, scratch);
                asm!(a; imul Rq(to), Rq(right));
            }
        },
        IntOp::Shl | IntOp::Sar => match (op, right) {
            (IntOp::Shl, Location::Constant(count)) => asm!(a; shl Rq(to), count as i8 & 63),
            (_, Location::Constant(count)) => asm!(a; sar Rq(to), count as i8 & 63),
            (IntOp::Shl, Location::Int(count)) => asm!(a; shlx Rq(to), Rq(to), Rq(count)),
            (_, Location::Int(count)) => asm!(a; sarx Rq(to), Rq(to), Rq(count)),
            _ => unreachable!("operands are in registers"),
        },
        IntOp::Div | IntOp::Mod => unreachable!("division has its own emitter"),
    }
}

/// Clobbers `rax`, `r11` and `xmm15`, in which it keeps `rdx` meanwhile.
pub fn divide(a: &mut Encoder, op: IntOp, to: Register, dividend: Location, divisor: Location) {
    if to != RDX {
        asm!(a; vmovq xmm15, rdx);
    }
    if let Location::Constant(divisor @ 2..) = divisor {
        let (multiplier, shift) = reciprocal(divisor);
        a.transfer(Location::Int(R11), dividend);
        a.constant(RAX, multiplier);
        asm!(a; imul r11; add rdx, r11; sar rdx, shift; mov rax, r11; shr rax, 63; add rax, rdx);
        if op == IntOp::Mod {
            a.constant(RDX, divisor.wrapping_neg());
            asm!(a; imul rax, rdx; add rax, r11);
        }
    } else {
        a.transfer(Location::Int(R11), divisor);
        a.transfer(Location::Int(RAX), dividend);
        // Dividing 32-bit numbers takes a fraction of the time.
        let done = a.code.label();
        let wide = a.out_of_line(move |a| {
            asm!(a; cqo; idiv r11);
            a.jump(done);
        });
        asm!(a; mov rdx, rax; or rdx, r11; shr rdx, 32);
        a.jump_if(!Flag::EQUAL, wide);
        asm!(a; div r11d);
        a.code.bind(done);
        if op == IntOp::Mod {
            a.copy(RAX, RDX);
        }
    }
    if to != RDX {
        asm!(a; vmovq rdx, xmm15);
    }
    a.copy(to, RAX);
}
