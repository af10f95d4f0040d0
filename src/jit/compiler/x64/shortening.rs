//! dynasm encodes a register or a number that is chosen at run time in the way that would suit any. This rewrites an
//! instruction in the shortest way for those that it has, which makes code a tenth smaller.

const LOCK: u8 = 0xf0;
/// The prefix with none of its four bits set.
const REX: u8 = 0x40;
const REX_HIGH_INDEX: u8 = 0x02;
const VEX_OF_TWO: u8 = 0xc5;
const VEX_OF_THREE: u8 = 0xc4;
/// In the second byte of three.
const VEX_LOW_INDEX: u8 = 0x40;
const LONG_OPCODE: u8 = 0x0f;

/// Opcodes with a constant of four bytes, each with the one that takes one byte: arithmetic, and `imul`.
const WIDE_AND_NARROW: [(u8, u8); 2] = [(0x81, 0x83), (0x69, 0x6b)];
/// `cmp` and `test` of a byte with a constant; and `cmp`, `test` and `mov` of one with a register.
const BYTE_AND_CONSTANT: [u8; 2] = [0x80, 0xf6];
const BYTE_AND_REGISTER: [u8; 5] = [0x38, 0x3a, 0x84, 0x88, 0x8a];

// The top two bits of the ModRM byte.
const NO_OFFSET: u8 = 0b00;
const BYTE_OFFSET: u8 = 0b01;
const LONG_OFFSET: u8 = 0b10;
const IN_REGISTER: u8 = 0b11;
/// The low bits of `rsp` and `r12`. As a base they announce a SIB byte, and as its index they mean none.
const NEEDS_SIB: u8 = 0b100;
/// The low bits of `rbp` and `r13`. Without an offset they mean no base at all.
const NEEDS_OFFSET: u8 = 0b101;

/// `code` ends with one instruction, from `start`. That has a ModRM byte, and no prefix but `lock`, REX or VEX.
pub fn shorten(code: &mut Vec<u8>, start: usize) {
    let prefix = start + usize::from(code[start] == LOCK);
    match code[prefix] {
        VEX_OF_TWO => shorten_address(code, prefix + 3, false),
        VEX_OF_THREE => shorten_address(code, prefix + 4, code[prefix + 1] & VEX_LOW_INDEX == 0),
        first => {
            let has_rex = first & 0xf0 == REX;
            let opcode = prefix + usize::from(has_rex);
            let modrm = opcode + 1 + usize::from(code[opcode] == LONG_OPCODE);
            shorten_constant(code, opcode);
            shorten_address(code, modrm, has_rex && first & REX_HIGH_INDEX != 0);
            if first == REX && !names_late_byte_register(code[opcode], code[modrm]) {
                code.remove(prefix);
            }
        }
    }
}

/// Without a REX prefix, the numbers of `spl` to `dil` would mean `ah` to `bh`.
fn names_late_byte_register(opcode: u8, modrm: u8) -> bool {
    let is_late = |number: u8| number & 7 >= 4;
    let is_operand_late = modrm >> 6 == IN_REGISTER && is_late(modrm);
    match opcode {
        _ if BYTE_AND_REGISTER.contains(&opcode) => is_operand_late || is_late(modrm >> 3),
        _ => is_operand_late && (opcode == LONG_OPCODE || BYTE_AND_CONSTANT.contains(&opcode)),
    }
}

/// Whether the 32-bit number that `bytes` start with fits in one.
fn fits_byte(bytes: &[u8]) -> bool {
    bytes.first_chunk().is_some_and(|&bytes| i8::try_from(i32::from_le_bytes(bytes)).is_ok())
}

fn shorten_constant(code: &mut Vec<u8>, opcode: usize) {
    let Some(&(_, narrow)) = WIDE_AND_NARROW.iter().find(|it| it.0 == code[opcode]) else { return };
    let constant = code.len() - size_of::<i32>();
    if fits_byte(&code[constant..]) {
        code[opcode] = narrow;
        code.truncate(constant + 1);
    }
}

fn shorten_address(code: &mut Vec<u8>, modrm: usize, has_high_index: bool) {
    let mut mode = code[modrm] >> 6;
    if mode == IN_REGISTER {
        return;
    }
    let has_sib = code[modrm] & 7 == NEEDS_SIB;
    let offset = modrm + 1 + usize::from(has_sib);
    let base = code[offset - 1] & 7;
    if mode == NO_OFFSET && base == NEEDS_OFFSET {
        return;
    }
    if mode == LONG_OFFSET && fits_byte(&code[offset..]) {
        code.drain(offset + 1..offset + size_of::<i32>());
        mode = BYTE_OFFSET;
    }
    if mode == BYTE_OFFSET && code[offset] == 0 && base != NEEDS_OFFSET {
        code.remove(offset);
        mode = NO_OFFSET;
    }
    code[modrm] = mode << 6 | code[modrm] & 0x3f;
    let has_no_index = has_sib && code[modrm + 1] >> 3 & 7 == NEEDS_SIB && !has_high_index;
    if has_no_index && base != NEEDS_SIB {
        code.remove(modrm + 1);
        code[modrm] = code[modrm] & !7 | base;
    }
}

#[cfg(test)]
mod tests {
    use super::super::host::instructions;
    use super::shorten;
    use crate::jit::compiler::machine::Buffer;
    use dynasmrt::{DynasmApi, dynasm};

    /// The lengths before and after. The disassembler must read the same instruction from both.
    fn lengths(write: impl FnOnce(&mut Buffer)) -> [usize; 2] {
        let mut long = Buffer::new(0);
        write(&mut long);
        let mut short = long.ops.clone();
        shorten(&mut short, 0);
        let text = |code: &[u8]| instructions(code, 0).map(|it| it.1).collect::<Vec<_>>();
        assert_eq!(text(&short), text(&long.ops), "{:02x?} became {short:02x?}", long.ops);
        [long.ops.len(), short.len()]
    }

    macro_rules! lengths {
        ($($instruction:tt)*) => { lengths(|code| dynasm!(code; .arch x64; $($instruction)*)) };
    }

    #[test]
    fn every_operand_keeps_its_meaning() {
        let numbers = [0, 1, -1, 127, 128, -128, -129, 0x100, i32::MIN];
        for (first, second) in (0..16u8).flat_map(|first| (0..16u8).map(move |second| (first, second))) {
            lengths!(cmp Rb(first), Rb(second));
            lengths!(test Rd(first), Rd(second));
            lengths!(movzx Rd(first), Rb(second));
            for number in numbers {
                lengths!(imul Rq(first), Rq(second), number);
                lengths!(cmp Rd(first), number);
                lengths!(test Rb(first), number as i8);
                lengths!(bt Rd(first), number as i8);
                lengths!(mov Rd(first), [Rq(second) + number]);
                lengths!(mov[Rq(second) + number], Rb(first));
                lengths!(cmp[Rq(second) + number], Rb(first));
                lengths!(movzx Rd(first), BYTE [Rq(second) + number]);
                lengths!(vmovsd Rx(first), QWORD [Rq(second) + number]);
                lengths!(lock add QWORD [Rq(second) + number], i32::from(first) << 4);
                lengths!(cmp BYTE [Rq(second) + number], first as i8);
                // `rsp` can be no index.
                let index = if first == 4 { 12 } else { first };
                lengths!(lea Rq(first), [Rq(second) + Rq(index) + number]);
                lengths!(vmovsd Rx(first), QWORD [Rq(second) + Rq(index) * 4 + number]);
            }
        }
    }

    #[test]
    fn the_usual_operands_take_the_fewest_bytes() {
        let (rcx, rdx, r14, zero) = (1u8, 2u8, 14u8, 0);
        assert_eq!(lengths!(mov Rd(rcx), [Rq(rdx) + zero]), [8, 2]);
        assert_eq!(lengths!(add DWORD [Rq(rdx) + zero], zero + 1), [12, 3]);
        assert_eq!(lengths!(mov Rq(rcx), [Rq(r14) + zero + 0x100]), [8, 7]);
    }
}
