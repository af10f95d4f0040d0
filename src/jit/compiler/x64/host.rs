//! What this processor can run, and its code as text.

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};

/// The first extension that the back end needs and this processor lacks.
pub fn missing_feature() -> Option<&'static str> {
    let features = [("AVX", is_x86_feature_detected!("avx")), ("BMI2", is_x86_feature_detected!("bmi2"))];
    features.into_iter().find_map(|(name, is_present)| (!is_present).then_some(name))
}

/// Each instruction's address and text.
pub fn instructions(code: &[u8], address: usize) -> impl Iterator<Item = (usize, String)> {
    let mut formatter = IntelFormatter::new();
    Decoder::with_ip(u64::BITS, code, address as u64, DecoderOptions::NONE).into_iter().map(move |instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        (instruction.ip() as usize, text)
    })
}

pub fn disassemble(code: &[u8], address: usize) -> String {
    instructions(code, address).map(|(address, text)| format!("  {address:x}  {text}\n")).collect()
}
