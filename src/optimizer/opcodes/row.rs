//! What one row of the opcode table says.

/// What an opcode does with an operand. Unless said otherwise a temporary is consumed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Unused, or a number.
    None,
    Jump,
    /// An undefined variable raises a warning.
    Read,
    /// Read without that warning.
    Probe,
    /// Read and changed in place.
    Edit,
    /// Given a new value. The old one is only released, or followed if it is a reference.
    Set,
    /// May be changed, and may become a reference.
    Bind,
    /// `Bind` when a flag of the opline or of the function asks for a reference, and otherwise `Read`.
    MayBind,
}

impl Access {
    pub fn may_modify(self) -> bool {
        matches!(self, Self::Edit | Self::Set | Self::Bind | Self::MayBind)
    }

    pub fn may_make_reference(self) -> bool {
        matches!(self, Self::Bind | Self::MayBind)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u64 {
        /// Never throws, warns or runs other PHP code.
        const SAFE = 1;
        /// Control never reaches the next opline.
        const ENDS = 1 << 1;
        /// A temporary in op1 stays alive (for `JMP_NULL`, when it does not jump).
        const KEEPS = 1 << 2;
        /// `extended_value` is a jump.
        const EXT_JUMP = 1 << 3;
        /// op2 is a table of jumps.
        const TABLE = 1 << 4;
        /// Can fuse with a `JMPZ` or `JMPNZ` that follows.
        const SMART = 1 << 5;
        /// The result operand is also read: an array being built.
        const EXTENDS = 1 << 6;
        /// Pushes a call's frame.
        const OPENS_CALL = 1 << 7;
        /// Belongs to the innermost open call, as an argument or in preparing one.
        const IN_CALL = 1 << 8;
        /// Makes the innermost open call.
        const ENDS_CALL = 1 << 9;
        /// op2 is an array's key. A constant one is never a numeric string.
        const KEYED = 1 << 10;
        /// The handler accepts a result of `IS_UNUSED`.
        const OPTIONAL_RESULT = 1 << 11;
        /// op1 may be `IS_UNUSED` to mean `$this`.
        const THIS = 1 << 12;
        /// The handler has a form for a constant op1 that is any plain value.
        const CONST1 = 1 << 13;
        /// The same for op2.
        const CONST2 = 1 << 14;
        /// The result may point into op1's array or object.
        const INDIRECT = 1 << 15;
        /// Leaves the function with op1 as its value.
        const RETURNS = 1 << 16;
        /// The engine swaps the operands, when it picks the handler, if op1's kind is below op2's.
        const COMMUTES = 1 << 17;
        /// Some types of operand have a faster handler.
        const TYPED = 1 << 18;
        /// The handler writes its result once and whole, so that the result may be a variable.
        const STORES = 1 << 19;
        /// There is no handler for two constant operands, or only one that expects to fail.
        const OPERATOR = 1 << 20;
        /// A constant operand is always a string.
        const TEXT = 1 << 21;
        /// Follows from the operands and `EXT_JUMP`.
        const JUMPS = 1 << 22;
        /// Like an `OPERATOR`, has no effects for some types of operand, which `Typed::is_quiet` knows.
        const QUIETS = 1 << 23;
        /// Compares two values, and gives a boolean.
        const COMPARES = 1 << 24;
        /// Its outcome tells something of the variables among its operands.
        const NARROWS = 1 << 25;
        /// Uses nothing of op1 but whether it is true.
        const TRUTH = 1 << 26;
        /// Like one that takes the `TRUTH`, may merge with the opline that makes its op1.
        const FUSES = 1 << 27;
        /// A temporary in op1 holds no PHP value, but a class, a rope or a saved state.
        const RAW1 = 1 << 28;
        /// The same for op2.
        const RAW2 = 1 << 29;
        /// The handler before may do its work, or the engine may skip it, so that the recorder misses it.
        const UNSEEN = 1 << 30;
        /// Takes little or no native code where its operand is known.
        const SLIGHT = 1 << 31;
        /// The JIT has fast paths for all its sound uses. What is left is mostly conversions that warn.
        const COVERED = 1 << 32;
        /// Calls a builtin without a frame. Backtraces take its arguments from the operands.
        const FRAMELESS = 1 << 33;
        /// Leaves a generator, to be resumed at the next opline.
        const SUSPENDS = 1 << 34;
        /// Releases its operands last to first, and more than one of them may have a destructor.
        const BACKWARDS = 1 << 35;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct OpInfo {
    /// With its `ZEND_` prefix.
    pub(super) constant: &'static str,
    pub op1: Access,
    pub op2: Access,
    /// op1 of the `OP_DATA` that follows; `Access::None` where none does.
    pub data: Access,
    pub traits: Traits,
    /// The `MAY_BE_*` kinds of the result, `MAY_BE_REF` and `MAY_BE_UNDEF` included; 0 where it is no PHP value.
    pub result_types: u32,
}

impl OpInfo {
    pub(super) const fn with_derived_traits(self) -> Self {
        let jumps = matches!(self.op1, Access::Jump)
            || matches!(self.op2, Access::Jump)
            || self.traits.contains(Traits::EXT_JUMP);
        Self { traits: if jumps { self.traits.union(Traits::JUMPS) } else { self.traits }, ..self }
    }

    pub fn name(&self) -> &'static str {
        self.constant.trim_start_matches("ZEND_")
    }

    pub fn has(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    pub fn has_op_data(&self) -> bool {
        self.data != Access::None
    }

    pub fn keeps_op1(&self) -> bool {
        self.has(Traits::KEEPS)
    }

    pub fn falls_through(&self) -> bool {
        !self.has(Traits::ENDS)
    }

    pub fn may_jump(&self) -> bool {
        self.has(Traits::JUMPS)
    }
}
