//! Gets values into registers, and constants into instructions. All of it keeps the flags.

use super::encoder::{Encoder, Kept, Mergeable, asm};
use super::links::{ADR, ADRP, Field, PAGE, Place, pages_between, split_distance};
use super::registers::{KEPT, STACK, TEMPORARY, ZERO};
use crate::jit::compiler::machine::{Location, Register};
use dynasmrt::aarch64::{
    encode_floating_point_immediate, encode_logical_immediate_32bit, encode_logical_immediate_64bit,
};

const LOAD_LITERAL: u32 = 0x5800_0000;
const LOAD_FLOAT_LITERAL: u32 = 0x5c00_0000;

/// What an addition or a subtraction can hold: twelve bits, which may be shifted by twelve.
#[derive(Clone, Copy)]
pub struct Addend {
    pub is_negative: bool,
    pub bits: u32,
    pub shift: u32,
}

impl Addend {
    pub fn of(value: i64) -> Option<Self> {
        let (is_negative, size) = (value < 0, value.unsigned_abs());
        let shift = [0, 12].into_iter().find(|shift| size & !(0xfff << shift) == 0)?;
        Some(Self { is_negative, bits: (size >> shift) as u32, shift })
    }
}

/// Whether a logical instruction on whole registers can hold it.
pub fn is_mask(value: i64) -> bool {
    encode_logical_immediate_64bit(value as u64).is_some()
}

/// Likewise for one on their low halves.
pub fn narrow_mask(value: i64) -> Option<u32> {
    u32::try_from(value).ok().filter(|&mask| encode_logical_immediate_32bit(mask).is_some())
}

/// The shift and the value of each quarter of a word that differs from `background`.
fn quarters(value: i64, background: u16) -> impl Iterator<Item = (u32, u32)> {
    let all = [0, 16, 32, 48].into_iter().map(move |shift| (shift, u32::from((value >> shift) as u16)));
    all.filter(move |quarter| quarter.1 != background.into())
}

fn moves_needed(value: i64) -> usize {
    quarters(value, 0).count().min(quarters(value, u16::MAX).count())
}

fn takes_one_instruction(value: i64) -> bool {
    moves_needed(value) <= 1 || is_mask(value) || narrow_mask(value).is_some()
}

fn move_quarters(a: &mut Encoder, to: Register, value: i64) {
    let is_inverted = quarters(value, u16::MAX).count() < quarters(value, 0).count();
    let background = if is_inverted { u16::MAX } else { 0 };
    let mut quarters = quarters(value, background);
    let (shift, bits) = quarters.next().unwrap_or((0, background.into()));
    if is_inverted {
        asm!(a; movn X(to), bits ^ 0xffff, lsl shift);
    } else {
        asm!(a; movz X(to), bits, lsl shift);
    }
    quarters.for_each(|(shift, bits)| asm!(a; movk X(to), bits, lsl shift));
}

pub fn constant(a: &mut Encoder, to: Register, value: i64) {
    let (moves, address) = (moves_needed(value), value as usize);
    if moves <= 1 {
        return move_quarters(a, to, value);
    } else if is_mask(value) {
        return asm!(a; orr XSP(to), xzr, value as u64);
    } else if let Some(mask) = narrow_mask(value) {
        return asm!(a; orr WSP(to), wzr, mask);
    } else if let Kept::Constant(kept) = a.kept
        && Addend::of(value.wrapping_sub(kept)).is_some()
    {
        return offset(a, to, KEPT, value.wrapping_sub(kept));
    }
    // Code is written for its address, so any number near that can be had by its distance.
    let here = a.next_address();
    let distance = address.abs_diff(here);
    if distance < Field::Bits19.reach() {
        a.word(ADR | split_distance(address.wrapping_sub(here) as isize) | u32::from(to));
    } else if distance < Field::PageAndOffset.reach() && (moves > 2 || address.is_multiple_of(PAGE)) {
        a.word(ADRP | split_distance(pages_between(here, address)) | u32::from(to));
        offset(a, to, to, (address % PAGE) as i64);
    } else if moves <= 3 {
        move_quarters(a, to, value);
    } else {
        a.link(LOAD_LITERAL | u32::from(to), Field::Bits19, Place::Literal(value));
    }
}

pub fn float_constant(a: &mut Encoder, to: Register, bits: i64) {
    let narrow = f64::from_bits(bits as u64) as f32;
    if bits == 0 {
        asm!(a; movi D(to), 0);
    } else if f64::from(narrow).to_bits() == bits as u64 && encode_floating_point_immediate(narrow).is_some() {
        asm!(a; fmov D(to), narrow);
    } else {
        a.link(LOAD_FLOAT_LITERAL | u32::from(to), Field::Bits19, Place::Literal(bits));
    }
}

/// `to = base + amount`. Either may be the stack pointer. An amount of over 24 bits goes through `TEMPORARY`.
pub fn offset(a: &mut Encoder, to: Register, base: Register, amount: i64) {
    match Addend::of(amount) {
        _ if amount == 0 => copy(a, to, base),
        Some(Addend { is_negative: false, bits, shift }) => asm!(a; add XSP(to), XSP(base), bits, lsl shift),
        Some(Addend { is_negative: true, bits, shift }) => asm!(a; sub XSP(to), XSP(base), bits, lsl shift),
        None if amount.unsigned_abs() < 1 << 24 => {
            let low = amount % (1 << 12);
            offset(a, to, base, amount - low);
            offset(a, to, to, low);
        }
        None => {
            constant(a, TEMPORARY, amount);
            asm!(a; add XSP(to), XSP(base), X(TEMPORARY), uxtx);
        }
    }
}

pub fn copy(a: &mut Encoder, to: Register, from: Register) {
    if to == from {
        return;
    }
    if to == STACK || from == STACK {
        return asm!(a; add XSP(to), XSP(from), 0);
    }
    asm!(a; mov X(to), X(from));
    a.offer(Mergeable::Copy { to, from });
}

/// Puts the value in `KEPT`.
pub fn keep(a: &mut Encoder, value: i64) -> Register {
    if a.kept != Kept::Constant(value) {
        constant(a, KEPT, value);
        a.kept = Kept::Constant(value);
    }
    KEPT
}

/// The value's register; `scratch` if it has none, or is the stack pointer.
pub fn in_register(a: &mut Encoder, value: Location, scratch: Register) -> Register {
    match value {
        Location::Int(STACK) => copy(a, scratch, STACK),
        Location::Int(register) => return register,
        Location::Constant(value) => constant(a, scratch, value),
        _ => unreachable!("operands are in registers"),
    }
    scratch
}

/// Likewise, but it may give `ZERO` or `KEPT`. An instruction can have one such operand, where 31 is not the stack.
pub fn source(a: &mut Encoder, value: Location, scratch: Register) -> Register {
    let keeps_dear_constant = matches!(a.kept, Kept::Constant(kept) if !takes_one_instruction(kept));
    match value {
        Location::Constant(0) => ZERO,
        Location::Constant(value) if !keeps_dear_constant || !takes_one_instruction(value) => keep(a, value),
        _ => in_register(a, value, scratch),
    }
}

pub fn in_float_register(a: &mut Encoder, value: Location, scratch: Register) -> Register {
    match value {
        Location::Float(register) => return register,
        Location::Constant(bits) => float_constant(a, scratch, bits),
        _ => unreachable!("operands are in registers"),
    }
    scratch
}
