//! Bytes at a known address, with labels that reach from the hot section to the cold one.

use super::operands::Target;
use dynasmrt::{AssemblyOffset, DynasmApi};

/// No section of code is longer.
pub const LARGEST_REGION: usize = 16 << 20;

pub struct Buffer {
    /// Of all sections, one after the other.
    pub ops: Vec<u8>,
    /// The current section's first byte: its index in `ops`, and its address.
    section: (usize, usize),
    labels: Vec<Option<usize>>,
}

impl Buffer {
    pub fn new(address: usize) -> Self {
        Self { ops: Vec::new(), section: (0, address), labels: Vec::new() }
    }

    pub fn here(&self) -> usize {
        self.section.1 + self.ops.len() - self.section.0
    }

    /// Goes on at another address. Returns how many bytes came before.
    pub fn start_section(&mut self, address: usize) -> usize {
        self.section = (self.ops.len(), address);
        self.section.0
    }

    pub fn label(&mut self) -> Target {
        self.labels.push(None);
        Target::Label(self.labels.len() - 1)
    }

    pub fn bind(&mut self, label: Target) {
        if let Target::Label(index) = label {
            self.labels[index] = Some(self.here());
        }
    }

    pub fn address_of(&self, target: Target) -> Option<usize> {
        match target {
            Target::Label(index) => self.labels[index],
            Target::Address(address) => Some(address),
        }
    }
}

impl<Byte> Extend<Byte> for Buffer
where
    Vec<u8>: Extend<Byte>,
{
    #[inline]
    fn extend<Bytes: IntoIterator<Item = Byte>>(&mut self, bytes: Bytes) {
        self.ops.extend(bytes);
    }
}

impl DynasmApi for Buffer {
    fn offset(&self) -> AssemblyOffset {
        AssemblyOffset(self.ops.len())
    }

    #[inline]
    fn push(&mut self, byte: u8) {
        self.ops.push(byte);
    }

    fn align(&mut self, alignment: usize, with: u8) {
        let padding = self.here().next_multiple_of(alignment) - self.here();
        self.ops.resize(self.ops.len() + padding, with);
    }
}
