//! A function's new code, complete but not yet in its op_array.

use super::{OpArray, Str, Zval, sys};
use std::mem::ManuallyDrop;
use std::{ptr, slice};

/// The `MAY_BE_*` kinds of op1, op2 and the result, from which the engine picks a specialised handler.
pub type HandlerTypes = [u16; 3];

#[derive(Clone, Copy)]
pub struct Literal<'a> {
    pub value: Zval<'a>,
    /// The zval's spare word, to which some oplines give a meaning.
    pub extra: u32,
    /// The compiler has interned its own strings, as far as it could.
    is_new: bool,
}

impl<'a> Literal<'a> {
    pub fn new(value: Zval<'a>) -> Self {
        Self { value, extra: 0, is_new: true }
    }

    /// A literal that an op_array already has.
    pub fn existing(value: Zval<'a>) -> Self {
        // SAFETY: every member of the union is a number.
        Self { value, extra: unsafe { value.raw().u2.extra }, is_new: false }
    }
}

/// All of a function that the optimizer may change, but its oplines and literals.
pub struct Layout<'a> {
    /// `None` keeps them as they are.
    pub variables: Option<&'a [Str<'a>]>,
    pub temporaries: u32,
    pub cache_size: u32,
    pub tries: Vec<sys::zend_try_catch_element>,
    /// Each jump table's literal, and its new offsets in order.
    pub tables: Vec<(u32, Vec<i32>)>,
}

/// Oplines followed by their literals, in one block of the request's heap, as the compiler leaves them.
struct CodeBlock {
    oplines: *mut sys::zend_op,
    opline_count: u32,
    literals: *mut sys::zval,
    literal_count: u32,
}

impl Drop for CodeBlock {
    fn drop(&mut self) {
        // SAFETY: the block owns its literals and its memory.
        unsafe {
            sys::tusk_code_free(self.oplines, self.literals, self.literal_count);
        }
    }
}

pub struct Draft {
    block: CodeBlock,
    /// Borrowed from the op_array and from the optimizer's constants, which both outlast the installation.
    variables: Option<Vec<*mut sys::zend_string>>,
    temporaries: u32,
    cache_size: u32,
    tries: Vec<sys::zend_try_catch_element>,
    tables: Vec<(u32, Vec<i32>)>,
}

impl Draft {
    /// The operand with which opline `index`, of `count`, refers to a literal.
    pub fn literal_offset(count: usize, index: usize, literal: u32) -> u32 {
        ((count - index) * size_of::<sys::zend_op>() + literal as usize * size_of::<sys::zval>()) as u32
    }

    pub fn new(
        count: usize,
        mut opline: impl FnMut(usize) -> (sys::zend_op, Option<HandlerTypes>),
        literals: &[Literal],
        layout: Layout,
    ) -> Self {
        let size = count * size_of::<sys::zend_op>() + literals.len() * size_of::<sys::zval>();
        // SAFETY: the block has room for every opline and literal. The engine picks a handler by looking at the
        // opline's literals and at an `OP_DATA` after it, so literals are written first and oplines backwards.
        let block = unsafe {
            let oplines = sys::tusk_code_alloc(size).cast::<sys::zend_op>();
            let first_literal = oplines.add(count).cast::<sys::zval>();
            for (index, literal) in literals.iter().enumerate() {
                let place = first_literal.add(index);
                place.write(*literal.value.raw());
                if super::Constants::is_counted(literal.value) {
                    (*(*place).value.counted).gc.refcount += 1;
                    if literal.is_new {
                        sys::tusk_constant_intern(place);
                    }
                }
                (*place).u2.extra = literal.extra;
            }
            let literal_count = literals.len() as u32;
            let block = CodeBlock { oplines, opline_count: count as u32, literals: first_literal, literal_count };
            for index in (0..count).rev() {
                let (raw, types) = opline(index);
                let place = oplines.add(index);
                place.write(raw);
                choose_handler(place, types);
            }
            block
        };
        let Layout { variables, temporaries, cache_size, tries, tables } = layout;
        let variables = variables.map(|names| names.iter().map(|name| name.as_ptr()).collect());
        Self { block, variables, temporaries, cache_size, tries, tables }
    }

    /// # Safety
    /// `function` is the op_array that the draft was made from, and nothing else refers to its oplines or literals.
    pub(super) unsafe fn install(self, function: &mut sys::zend_op_array) {
        let new = ManuallyDrop::new(self.block);
        drop(CodeBlock {
            oplines: function.opcodes,
            opline_count: function.last,
            literals: function.literals,
            literal_count: function.last_literal as u32,
        });
        function.opcodes = new.oplines;
        function.last = new.opline_count;
        function.literals = if new.literal_count == 0 { ptr::null_mut() } else { new.literals };
        function.last_literal = new.literal_count as _;
        function.T = self.temporaries;
        function.cache_size = self.cache_size as _;
        assert!(self.tries.len() == function.last_try_catch as usize);
        // SAFETY: the try regions are as many as before, and a jump table belongs to its one opline.
        unsafe {
            if !self.tries.is_empty() {
                slice::from_raw_parts_mut(function.try_catch_array, self.tries.len()).copy_from_slice(&self.tries);
            }
            for (literal, offsets) in &self.tables {
                write_table((*new.literals.add(*literal as usize)).value.arr, offsets);
            }
            if let Some(names) = &self.variables {
                sys::tusk_replace_variables(function, names.as_ptr(), names.len() as u32);
            }
            sys::tusk_recompute_live_ranges(function);
        }
    }
}

/// The engine specialises by types alone, even for kinds of operand that only the general handler takes.
///
/// # Safety
/// `opline` is writable, with its literals and any `OP_DATA` in place.
unsafe fn choose_handler(opline: *mut sys::zend_op, types: Option<HandlerTypes>) {
    // SAFETY: the caller's promise.
    unsafe {
        if let Some([op1, op2, result]) = types {
            sys::zend_vm_set_opcode_handler_ex(opline, op1.into(), op2.into(), result.into());
            if sys::tusk_has_handler(opline) {
                return;
            }
        }
        sys::zend_vm_set_opcode_handler(opline);
        let opcode = u32::from((*opline).opcode);
        assert!(
            opcode == sys::ZEND_OP_DATA || sys::tusk_has_handler(opline),
            "no handler takes these operands of opcode {opcode}"
        );
    }
}

/// # Safety
/// `table` is an array of integers that nothing else is reading.
unsafe fn write_table(table: *mut sys::zend_array, offsets: &[i32]) {
    let mut position = 0;
    // SAFETY: the engine's iterator stays within the table, and gives null at its end.
    unsafe {
        for &offset in offsets {
            if let Some(jump) = sys::zend_hash_get_current_data_ex(table, &raw mut position).as_mut() {
                jump.value.lval = offset.into();
            }
            sys::zend_hash_move_forward_ex(table, &mut position);
        }
    }
}

/// Prints a function to stderr in the engine's format.
pub fn dump_op_array(function: OpArray, title: &std::ffi::CStr) {
    // SAFETY: the dumper only reads, and needs no analysis data for these flags.
    unsafe { sys::zend_dump_op_array(function.raw(), sys::ZEND_DUMP_LIVE_RANGES, title.as_ptr(), ptr::null()) }
}
