//! Why a region was left to the interpreter.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decline {
    UnknownOpcode,
    TooLarge,
    BufferFull,
    MemoryRefused,
    Panic,
    MemoryShort,
    Died,
}

impl Decline {
    pub const ALL: [Self; 7] = [
        Self::UnknownOpcode,
        Self::TooLarge,
        Self::BufferFull,
        Self::MemoryRefused,
        Self::Panic,
        Self::MemoryShort,
        Self::Died,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::UnknownOpcode => "unknown opcode",
            Self::TooLarge => "too large",
            Self::BufferFull => "buffer full",
            Self::MemoryRefused => "executable memory refused",
            Self::Panic => "internal error",
            Self::MemoryShort => "memory is short",
            Self::Died => "a process died compiling it",
        }
    }

    /// For those that stop all further compilation, what the user should know.
    pub fn note(self) -> Option<&'static str> {
        match self {
            Self::BufferFull => {
                Some("the JIT's buffer is full, so more code is not compiled: raise tusk.jit_buffer_size")
            }
            Self::MemoryRefused => Some("the system refused executable memory, so more code is not compiled"),
            Self::UnknownOpcode | Self::TooLarge | Self::Panic | Self::MemoryShort | Self::Died => None,
        }
    }
}

/// Why one attempt at a region made no code.
pub struct Failure {
    pub decline: Decline,
    /// Whether the quick tier, without inlining, could make a smaller region.
    pub can_shrink: bool,
}

impl<Cause: Into<Decline>> From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        let decline = cause.into();
        Self { decline, can_shrink: decline == Decline::TooLarge }
    }
}

impl From<std::io::Error> for Decline {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::StorageFull { Self::BufferFull } else { Self::MemoryRefused }
    }
}
