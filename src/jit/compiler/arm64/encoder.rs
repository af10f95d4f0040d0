//! Instructions at a known address, and what is remembered from one to the next.

use super::links::{Field, INSTRUCTION_SIZE, Links, Place};
use crate::jit::compiler::machine::{Buffer, Register, Target};
use crate::jit::ir::Width;
use dynasmrt::DynasmApi;

/// What the register `KEPT` is known to hold. It is forgotten at each label and call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kept {
    Nothing,
    /// The next one is often the same, or close to it.
    Constant(i64),
    /// The address of the native frame's words for registers, which are too far into it for `ldp` and `stp`.
    Homes,
}

/// A load or a store at an offset from a register.
#[derive(Clone, Copy)]
pub struct Access {
    pub is_load: bool,
    pub width: Width,
    pub register: Register,
    pub base: Register,
    pub offset: i32,
}

/// An instruction that the next may be merged with.
#[derive(Clone, Copy)]
pub enum Mergeable {
    Copy { to: Register, from: Register },
    Access(Access),
}

type Deferred = Box<dyn FnOnce(&mut Encoder)>;

pub struct Encoder {
    pub code: Buffer,
    pub kept: Kept,
    links: Links,
    /// With the buffer's length after it.
    last: Option<(usize, Mergeable)>,
    deferred: Vec<(Target, Deferred)>,
}

/// A few instructions, which stay together.
macro_rules! asm {
    ($encoder:expr; $($instructions:tt)*) => {{
        #[allow(unused_imports)]
        use dynasmrt::DynasmApi;
        $encoder.make_room();
        dynasmrt::dynasm!($encoder.code; .arch aarch64; $($instructions)*);
    }};
}

pub(super) use asm;

impl Encoder {
    pub fn new(address: usize) -> Self {
        Self { code: Buffer::new(address), kept: Kept::Nothing, links: Links::new(), last: None, deferred: Vec::new() }
    }

    #[inline]
    pub fn make_room(&mut self) {
        self.links.make_room(&mut self.code, 0);
    }

    /// No island comes between the next so many bytes, of which none waits for a short distance.
    pub fn keep_together(&mut self, bytes: usize) {
        self.links.make_room(&mut self.code, bytes);
    }

    /// Where the next instruction will be.
    pub fn next_address(&mut self) -> usize {
        self.make_room();
        self.code.here()
    }

    /// For what dynasm takes only as part of a mnemonic: conditions and distances.
    pub fn word(&mut self, instruction: u32) {
        self.make_room();
        self.code.push_u32(instruction);
    }

    pub fn link(&mut self, instruction: u32, field: Field, place: Place) {
        self.make_room();
        self.links.emit(&mut self.code, instruction, field, place);
    }

    pub fn jump(&mut self, target: Target) {
        self.make_room();
        self.links.jump(&mut self.code, target, false);
        self.forget();
    }

    /// The next instruction can be reached by other ways than from the last.
    pub fn forget(&mut self) {
        (self.kept, self.last) = (Kept::Nothing, None);
    }

    pub fn bind(&mut self, label: Target) {
        self.forget();
        self.code.bind(label);
    }

    /// Says what the instruction just emitted was.
    pub fn offer(&mut self, instruction: Mergeable) {
        self.last = Some((self.code.ops.len(), instruction));
    }

    /// Removes the last instruction, if it was offered and `merge` has a use for it.
    pub fn take_back<T>(&mut self, merge: impl FnOnce(Mergeable) -> Option<T>) -> Option<T> {
        let (end, instruction) = self.last.take().filter(|last| last.0 == self.code.ops.len())?;
        merge(instruction).inspect(|_| self.code.ops.truncate(end - INSTRUCTION_SIZE))
    }

    /// Emits `code` at the end, and returns its label.
    pub fn out_of_line(&mut self, code: impl FnOnce(&mut Self) + 'static) -> Target {
        let label = self.code.label();
        self.deferred.push((label, Box::new(code)));
        label
    }

    pub fn write_island(&mut self) {
        self.forget();
        self.links.write_island(&mut self.code, false);
    }

    pub fn start_section(&mut self, address: usize) -> usize {
        self.forget();
        self.links.end_section(&mut self.code, address);
        self.code.start_section(address)
    }

    pub fn finish(mut self) -> Vec<u8> {
        while let Some((label, code)) = self.deferred.pop() {
            self.bind(label);
            code(&mut self);
        }
        self.links.finish(&mut self.code);
        self.code.ops
    }
}
