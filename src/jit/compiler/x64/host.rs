//! What this processor can run, and its code as text.

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};

/// Why this processor cannot run the back end's code.
#[cfg(target_arch = "x86_64")]
pub fn obstacle() -> Option<String> {
    let features = [("AVX", is_x86_feature_detected!("avx")), ("BMI2", is_x86_feature_detected!("bmi2"))];
    features.into_iter().find_map(|(name, is_present)| (!is_present).then(|| format!("this processor lacks {name}")))
}

#[cfg(not(target_arch = "x86_64"))]
pub fn obstacle() -> Option<String> {
    Some(format!("it needs an x86-64 or arm64 processor, and this is {}", std::env::consts::ARCH))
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
