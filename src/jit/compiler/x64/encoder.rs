//! Instructions at a known address, and the distances that they wait for.

use super::registers::{R11, RAX, RBP, XMM15};
use crate::jit::compiler::machine::{Buffer, LARGEST_REGION, Location, Memory, Register, Target};

/// The processor's own numbers for conditions; the lowest bit negates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Flag(u8);

impl Flag {
    pub const OVERFLOW: Self = Self(0x0);
    pub const BELOW: Self = Self(0x2);
    pub const EQUAL: Self = Self(0x4);
    pub const ABOVE: Self = Self(0x7);
    pub const SIGN: Self = Self(0x8);
    pub const PARITY: Self = Self(0xa);
    pub const LESS: Self = Self(0xc);
    pub const GREATER: Self = Self(0xf);
}

impl std::ops::Not for Flag {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A scratch register that the address does not use.
pub fn scratch_beside(memory: Memory) -> Register {
    if let Memory::Based(R11, _) | Memory::Indexed(R11, ..) | Memory::Scaled(R11, _) = memory { RAX } else { R11 }
}

/// A short forward jump that waits for `land`.
#[must_use]
pub struct Skip(usize);

/// A 32-bit distance from the end of its instruction.
struct Fixup {
    field: usize,
    end: usize,
    target: Target,
}

type Deferred = Box<dyn FnOnce(&mut Encoder)>;

/// Its methods clobber nothing but their destination, and keep the flags.
pub struct Encoder {
    pub code: Buffer,
    fixups: Vec<Fixup>,
    deferred: Vec<(Target, Deferred)>,
    floats: Vec<(i64, Target)>,
}

macro_rules! asm {
    ($assembler:expr; $($instructions:tt)*) => {{
        #[allow(unused_imports)]
        use dynasmrt::DynasmApi;
        dynasmrt::dynasm!($assembler.code; .arch x64; $($instructions)*);
    }};
}

/// One instruction that `shorten` can take, in its shortest form.
macro_rules! asm_short {
    ($assembler:expr; $($instruction:tt)*) => {{
        let start = $assembler.code.ops.len();
        asm!($assembler; $($instruction)*);
        $crate::jit::compiler::x64::shortening::shorten(&mut $assembler.code.ops, start);
    }};
}

/// One instruction with a memory operand between the two bracketed parts, in its shortest form.
macro_rules! asm_memory {
    ($assembler:expr; [$($before:tt)*] $memory:expr; [$($after:tt)*]) => {{
        use $crate::jit::compiler::machine::Memory;
        use $crate::jit::compiler::x64::{encoder::PLACEHOLDER, shortening::shorten};
        let (memory, start) = ($memory, $assembler.code.ops.len());
        match memory {
            Memory::Based(base, offset) => match i8::try_from(offset) {
                Ok(offset) => asm!($assembler; $($before)* [BYTE Rq(base) + offset] $($after)*),
                Err(_) => asm!($assembler; $($before)* [Rq(base) + offset] $($after)*),
            },
            Memory::Indexed(base, index, offset) => asm!($assembler; $($before)* [Rq(base) + Rq(index) + offset] $($after)*),
            Memory::Scaled(base, index) => asm!($assembler; $($before)* [Rq(base) + Rq(index) * 4] $($after)*),
            Memory::Near(_) => asm!($assembler; $($before)* [rip + PLACEHOLDER] $($after)*),
        }
        shorten(&mut $assembler.code.ops, start);
        if let Memory::Near(target) = memory {
            $assembler.fill_placeholder(start, target);
        }
    }};
}

/// Stands for a distance until that is known.
pub const PLACEHOLDER: i32 = 0x7e57_ab1e;

pub(super) use {asm, asm_memory, asm_short};

impl Encoder {
    pub fn new(address: usize) -> Self {
        let (fixups, deferred, floats) = Default::default();
        Self { code: Buffer::new(address), fixups, deferred, floats }
    }

    /// Whether 32 bits reach the address from anywhere in one region's code.
    pub fn reaches(&self, address: usize) -> bool {
        address.abs_diff(self.code.here()) < i32::MAX as usize - LARGEST_REGION
    }

    /// The instruction just emitted, from `start`, holds a placeholder for the distance to `target`.
    pub fn fill_placeholder(&mut self, start: usize, target: Target) {
        let offset =
            self.code.ops[start..].windows(size_of::<i32>()).position(|bytes| bytes == PLACEHOLDER.to_le_bytes());
        self.fixups.push(Fixup { field: start + offset.expect("it has a placeholder"), end: self.code.here(), target });
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.code.ops.extend_from_slice(bytes);
    }

    /// Pads with instructions that do nothing.
    pub fn align(&mut self, alignment: usize) {
        const NOPS: [&[u8]; 8] = [
            &[0x90],
            &[0x66, 0x90],
            &[0x0f, 0x1f, 0x00],
            &[0x0f, 0x1f, 0x40, 0x00],
            &[0x0f, 0x1f, 0x44, 0x00, 0x00],
            &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
            &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
            &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        ];
        while let Some(missing) = (self.code.here().next_multiple_of(alignment) - self.code.here()).checked_sub(1) {
            self.bytes(NOPS[missing.min(NOPS.len() - 1)]);
        }
    }

    // dynasm takes a condition only as part of a mnemonic, so these four spell out their opcodes.

    fn branch(&mut self, short: Option<u8>, long: &[u8], target: Target) {
        let distance = self
            .code
            .address_of(target)
            .and_then(|to| i8::try_from(to as isize - (self.code.here() + 2) as isize).ok());
        if let Some((opcode, distance)) = short.zip(distance) {
            return self.bytes(&[opcode, distance as u8]);
        }
        self.bytes(long);
        self.bytes(&PLACEHOLDER.to_le_bytes());
        self.fill_placeholder(self.code.ops.len() - size_of::<i32>(), target);
    }

    pub fn jump_if(&mut self, flag: Flag, target: Target) {
        self.branch(Some(0x70 | flag.0), &[0x0f, 0x80 | flag.0], target);
    }

    pub fn skip_if(&mut self, flag: Flag) -> Skip {
        self.bytes(&[0x70 | flag.0, 0]);
        Skip(self.code.ops.len())
    }

    /// Sets `al`.
    pub fn set_if(&mut self, flag: Flag) {
        self.bytes(&[0x0f, 0x90 | flag.0, 0xc0]);
    }

    /// Moves `source` to `rax`.
    pub fn move_if(&mut self, flag: Flag, source: Register) {
        self.bytes(&[0x48 | source >> 3, 0x0f, 0x40 | flag.0, 0xc0 | source & 7]);
    }

    pub fn jump(&mut self, target: Target) {
        self.branch(Some(0xeb), &[0xe9], target);
    }

    pub fn land(&mut self, Skip(from): Skip) {
        self.code.ops[from - 1] = i8::try_from(self.code.ops.len() - from).expect("skips are short") as u8;
    }

    /// The target is within reach.
    pub fn call(&mut self, target: Target) {
        self.branch(None, &[0xe8], target);
    }

    pub fn constant(&mut self, to: Register, value: i64) {
        if let Ok(small) = u32::try_from(value) {
            // dynasm would add a prefix that only the upper eight registers need.
            self.bytes(&[0x41, 0xb8 | to & 7][usize::from(to < 8)..]);
            self.bytes(&small.to_le_bytes());
        } else if let Ok(small) = i32::try_from(value) {
            asm!(self; mov Rq(to), small);
        } else {
            asm!(self; mov Rq(to), QWORD value);
        }
    }

    pub fn copy(&mut self, to: Register, from: Register) {
        if to != from {
            asm!(self; mov Rq(to), Rq(from));
        }
    }

    pub fn load(&mut self, to: Register, from: Memory) {
        asm_memory!(self; [mov Rq(to),] from; []);
    }

    pub fn store(&mut self, to: Memory, from: Register) {
        asm_memory!(self; [mov] to; [, Rq(from)]);
    }

    pub fn load_float(&mut self, to: Register, from: Memory) {
        asm_memory!(self; [vmovsd Rx(to), QWORD] from; []);
    }

    pub fn store_float(&mut self, to: Memory, from: Register) {
        asm_memory!(self; [vmovsd QWORD] to; [, Rx(from)]);
    }

    pub fn address(&mut self, to: Register, of: Memory) {
        asm_memory!(self; [lea Rq(to),] of; []);
    }

    /// Emits `code` at the end, and returns its label.
    pub fn out_of_line(&mut self, code: impl FnOnce(&mut Self) + 'static) -> Target {
        let label = self.code.label();
        self.deferred.push((label, Box::new(code)));
        label
    }

    pub fn float_constant(&mut self, bits: i64) -> Memory {
        let known = self.floats.iter().find(|it| it.0 == bits).map(|it| it.1);
        Memory::Near(known.unwrap_or_else(|| {
            let label = self.code.label();
            self.floats.push((bits, label));
            label
        }))
    }

    pub fn transfer(&mut self, to: Location, from: Location) {
        let spilled = |slot| Memory::native_word(RBP, slot);
        match (to, from) {
            _ if to == from => {}
            (Location::Int(to), Location::Int(from)) => self.copy(to, from),
            (Location::Int(to), Location::Spill(slot)) => self.load(to, spilled(slot)),
            (Location::Int(to), Location::Constant(value)) => self.constant(to, value),
            (Location::Spill(slot), Location::Int(from)) => self.store(spilled(slot), from),
            (Location::Float(to), Location::Float(from)) => asm!(self; vmovaps Rx(to), Rx(from)),
            (Location::Float(to), Location::Spill(slot)) => self.load_float(to, spilled(slot)),
            (Location::Float(to), Location::Constant(0)) => asm!(self; vxorps Rx(to), Rx(to), Rx(to)),
            (Location::Float(to), Location::Constant(bits)) => {
                let constant = self.float_constant(bits);
                self.load_float(to, constant);
            }
            (Location::Spill(slot), Location::Float(from)) => self.store_float(spilled(slot), from),
            _ => unreachable!("no move goes from {from:?} to {to:?}"),
        }
    }

    /// The value's register; `scratch` if it has none.
    pub fn in_register(&mut self, value: Location, scratch: Register) -> Register {
        if let Location::Int(register) = value {
            return register;
        }
        self.transfer(Location::Int(scratch), value);
        scratch
    }

    /// Likewise, with `xmm15`.
    pub fn in_float_register(&mut self, value: Location) -> Register {
        if let Location::Float(register) = value {
            return register;
        }
        self.transfer(Location::Float(XMM15), value);
        XMM15
    }

    pub fn finish(mut self) -> Vec<u8> {
        while let Some((label, code)) = self.deferred.pop() {
            self.code.bind(label);
            code(&mut self);
        }
        for (bits, label) in std::mem::take(&mut self.floats) {
            self.align(size_of::<f64>());
            self.code.bind(label);
            self.bytes(&bits.to_ne_bytes());
        }
        for Fixup { field, end, target } in std::mem::take(&mut self.fixups) {
            let distance = self.code.address_of(target).expect("every label is bound") as isize - end as isize;
            let distance = i32::try_from(distance).expect("the arena is near the engine");
            self.code.ops[field..field + size_of::<i32>()].copy_from_slice(&distance.to_le_bytes());
        }
        self.code.ops
    }
}
