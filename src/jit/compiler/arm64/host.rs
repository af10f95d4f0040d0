//! What this processor can run, and its code as text.

use super::links::INSTRUCTION_SIZE;
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Opcode, Operand};

/// Every arm64 processor has all that the back end uses.
pub fn obstacle() -> Option<String> {
    None
}

/// Each instruction's address and text.
pub fn instructions(code: &[u8], address: usize) -> impl Iterator<Item = (usize, String)> {
    let words = code.chunks(INSTRUCTION_SIZE).zip((address..).step_by(INSTRUCTION_SIZE));
    words.map(|(word, address)| (address, text(word, address).unwrap_or_else(|| "(data)".into())))
}

/// With the address that it names, where the decoder gives a distance.
fn text(word: &[u8], address: usize) -> Option<String> {
    let instruction = InstDecoder::default().decode(&mut U8Reader::new(word)).ok()?;
    let origin = if instruction.opcode == Opcode::ADRP { address & !0xfff } else { address };
    Some(instruction.operands.iter().fold(instruction.to_string(), |text, operand| match *operand {
        Operand::PCOffset(distance) => {
            text.replace(&operand.to_string(), &format!("{:#x}", origin.wrapping_add_signed(distance as isize)))
        }
        _ => text,
    }))
}
