//! Addressing modes, and loads and stores. Two in a row become a pair where they can. All of it keeps the flags.

use super::constants::{constant, copy, float_constant, keep, offset, source};
use super::encoder::{Access, Encoder, Kept, Mergeable, asm};
use super::links::PAGE;
use super::registers::{KEPT, NATIVE_FRAME, TEMPORARY, VALUE};
use crate::jit::abi::{NativeFrame, SPILL_SLOTS};
use crate::jit::compiler::machine::{Location, Memory, Register, Target};
use crate::jit::ir::Width;

/// An address as one instruction can name it.
#[derive(Clone, Copy)]
pub enum Mode {
    Offset(Register, i32),
    Indexed(Register, Register),
    /// In steps of the access's size.
    Scaled(Register, Register),
}

fn size(width: Width) -> i32 {
    match width {
        Width::Byte => 1,
        Width::Bits32 => 4,
        Width::Word | Width::Float => 8,
    }
}

fn fits_scaled(width: Width, offset: i32) -> bool {
    offset % size(width) == 0 && (0..1 << 12).contains(&(offset / size(width)))
}

fn fits(width: Width, offset: i32) -> bool {
    fits_scaled(width, offset) || (-256..256).contains(&offset)
}

fn address_of(a: &Encoder, target: Target) -> i64 {
    a.code.address_of(target).expect("a label is bound before its address is taken") as i64
}

/// Clobbers `TEMPORARY`, and `KEPT` if that `is_free`.
pub fn mode(a: &mut Encoder, width: Width, memory: Memory, kept_is_free: bool) -> Mode {
    match memory {
        Memory::Based(base, distance) if fits(width, distance) => Mode::Offset(base, distance),
        Memory::Based(base, distance) => {
            constant(a, TEMPORARY, distance.into());
            Mode::Indexed(base, TEMPORARY)
        }
        Memory::Indexed(base, index, 0) => Mode::Indexed(base, index),
        Memory::Indexed(base, index, distance) => {
            offset(a, TEMPORARY, base, distance.into());
            Mode::Indexed(TEMPORARY, index)
        }
        Memory::Scaled(base, index) if width == Width::Bits32 => Mode::Scaled(base, index),
        Memory::Scaled(..) => {
            address(a, TEMPORARY, memory);
            Mode::Offset(TEMPORARY, 0)
        }
        Memory::Near(target) => {
            let address = address_of(a, target);
            let distance = Some((address as usize % PAGE) as i32).filter(|&it| fits(width, it)).unwrap_or(0);
            let base = address - i64::from(distance);
            if kept_is_free {
                return Mode::Offset(keep(a, base), distance);
            }
            constant(a, TEMPORARY, base);
            Mode::Offset(TEMPORARY, distance)
        }
    }
}

/// Clobbers `TEMPORARY`.
pub fn address(a: &mut Encoder, to: Register, of: Memory) {
    match of {
        Memory::Based(base, distance) => offset(a, to, base, distance.into()),
        Memory::Indexed(base, index, distance) => {
            offset(a, TEMPORARY, base, distance.into());
            asm!(a; add X(to), X(TEMPORARY), X(index));
        }
        Memory::Scaled(base, index) => asm!(a; add X(to), X(base), X(index), lsl 2),
        Memory::Near(target) => constant(a, to, address_of(a, target)),
    }
}

/// The two by their address, if one instruction does what they do in this order.
fn as_pair(first: Access, second: Access) -> Option<[Access; 2]> {
    let [low, high] = if first.offset < second.offset { [first, second] } else { [second, first] };
    let step = size(first.width);
    let are_alike = (first.is_load, first.width, first.base) == (second.is_load, second.width, second.base);
    let changes_base = first.width != Width::Float && first.register == first.base;
    let are_independent = !first.is_load || first.register != second.register && !changes_base;
    let is_in_reach = low.offset % step == 0 && (-64..64).contains(&(low.offset / step));
    (are_alike && are_independent && is_in_reach && first.width != Width::Byte && high.offset == low.offset + step)
        .then_some([low, high])
}

fn pair(a: &mut Encoder, [low, high]: [Access; 2]) {
    let Access { is_load, width, register: first, base, offset } = low;
    let second = high.register;
    match (is_load, width) {
        (true, Width::Bits32) => asm!(a; ldp W(first), W(second), [XSP(base), offset]),
        (true, Width::Word) => asm!(a; ldp X(first), X(second), [XSP(base), offset]),
        (true, Width::Float) => asm!(a; ldp D(first), D(second), [XSP(base), offset]),
        (false, Width::Bits32) => asm!(a; stp W(first), W(second), [XSP(base), offset]),
        (false, Width::Word) => asm!(a; stp X(first), X(second), [XSP(base), offset]),
        (false, Width::Float) => asm!(a; stp D(first), D(second), [XSP(base), offset]),
        (_, Width::Byte) => unreachable!("bytes have no pairs"),
    }
}

/// A load or a store. `register` is a float register for `Width::Float`.
pub fn access(a: &mut Encoder, is_load: bool, width: Width, register: Register, mode: Mode) {
    let this = if let Mode::Offset(base, offset) = mode {
        Some(Access { is_load, width, register, base, offset })
    } else {
        None
    };
    if let Some(both) = a.take_back(|last| if let Mergeable::Access(last) = last { as_pair(last, this?) } else { None })
    {
        return pair(a, both);
    }
    macro_rules! apply {
        ($scaled:ident, $unscaled:ident, $bank:ident) => {
            match mode {
                Mode::Offset(base, offset) if fits_scaled(width, offset) => {
                    asm!(a; $scaled $bank(register), [XSP(base), offset as u32])
                }
                Mode::Offset(base, offset) => asm!(a; $unscaled $bank(register), [XSP(base), offset]),
                Mode::Indexed(base, index) => asm!(a; $scaled $bank(register), [XSP(base), X(index)]),
                Mode::Scaled(..) => unreachable!("only 32 bits are scaled"),
            }
        };
    }
    match (is_load, width, mode) {
        (true, Width::Bits32, Mode::Scaled(base, index)) => asm!(a; ldr W(register), [XSP(base), X(index), lsl 2]),
        (false, Width::Bits32, Mode::Scaled(base, index)) => asm!(a; str W(register), [XSP(base), X(index), lsl 2]),
        (true, Width::Byte, _) => apply!(ldrb, ldurb, W),
        (true, Width::Bits32, _) => apply!(ldr, ldur, W),
        (true, Width::Word, _) => apply!(ldr, ldur, X),
        (true, Width::Float, _) => apply!(ldr, ldur, D),
        (false, Width::Byte, _) => apply!(strb, sturb, W),
        (false, Width::Bits32, _) => apply!(str, stur, W),
        (false, Width::Word, _) => apply!(str, stur, X),
        (false, Width::Float, _) => apply!(str, stur, D),
    }
    if let Some(this) = this {
        a.offer(Mergeable::Access(this));
    }
}

pub fn load(a: &mut Encoder, width: Width, to: Register, from: Memory) {
    let mode = mode(a, width, from, true);
    access(a, true, width, to, mode);
}

/// The low `width` of a constant.
pub fn narrowed(width: Width, value: Location) -> Location {
    match (width, value) {
        (Width::Byte, Location::Constant(value)) => Location::Constant((value as u8).into()),
        (Width::Bits32, Location::Constant(value)) => Location::Constant((value as u32).into()),
        _ => value,
    }
}

pub fn store(a: &mut Encoder, width: Width, to: Memory, value: Location) {
    let (width, register) = match (width, value) {
        (_, Location::Float(register)) => (Width::Float, register),
        (Width::Float, _) => (Width::Word, source(a, value, VALUE)),
        _ => (width, source(a, narrowed(width, value), VALUE)),
    };
    let mode = mode(a, width, to, width == Width::Float || register != KEPT);
    access(a, false, width, register, mode);
}

fn native_word(a: &mut Encoder, index: usize) -> Memory {
    if index < SPILL_SLOTS {
        return Memory::native_word(NATIVE_FRAME, index);
    }
    let homes = NativeFrame::word(SPILL_SLOTS);
    if a.kept != Kept::Homes {
        offset(a, KEPT, NATIVE_FRAME, homes.into());
        a.kept = Kept::Homes;
    }
    Memory::Based(KEPT, NativeFrame::word(index) - homes)
}

pub fn transfer(a: &mut Encoder, to: Location, from: Location) {
    match (to, from) {
        _ if to == from => {}
        (Location::Int(to), Location::Int(from)) => copy(a, to, from),
        (Location::Int(to), Location::Constant(value)) => constant(a, to, value),
        (Location::Float(to), Location::Float(from)) => asm!(a; fmov D(to), D(from)),
        (Location::Float(to), Location::Constant(bits)) => float_constant(a, to, bits),
        (Location::Int(register) | Location::Float(register), Location::Spill(slot)) => {
            let word = native_word(a, slot);
            load(a, if to == Location::Int(register) { Width::Word } else { Width::Float }, register, word);
        }
        (Location::Spill(slot), Location::Int(_) | Location::Float(_)) => {
            let word = native_word(a, slot);
            store(a, Width::Word, word, from);
        }
        _ => unreachable!("no move goes from {from:?} to {to:?}"),
    }
}
