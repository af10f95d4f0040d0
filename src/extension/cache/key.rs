//! What names an entry: a hash of a file's path and contents, and of all else that the compiler reads.

use super::ledger;
use std::io::Write;

#[derive(Clone, Copy)]
pub struct Key(pub u128);

impl Key {
    /// A slash, and the key in hexadecimal.
    pub fn name(self) -> [u8; 1 + ledger::NAME_DIGITS] {
        let mut name = [0; _];
        write!(&mut name[..], "/{:032x}", self.0).expect("the digits fit");
        name
    }
}
