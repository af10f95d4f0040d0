//! One compiled file, handed over to be rewritten.

use super::symbols::ClassView;
use super::{Draft, OpArray, Operand, sys};

pub struct Script {
    /// Top-level code first, if there is any.
    functions: Vec<*mut sys::zend_op_array>,
    classes: Vec<*mut sys::zend_class_entry>,
    is_cached: bool,
}

impl Script {
    /// `functions` holds every op_array that the file declares but `main`, once for each `opcodes` pointer.
    /// `is_cached` says that opcache will keep the result, which must then suit every later request.
    ///
    /// # Safety
    /// Every pointer stays valid while the `Script` lives. The op_arrays have been through the compiler's second pass,
    /// are on the request's heap, have never run, and are used by nothing else meanwhile.
    pub unsafe fn new(
        main: Option<*mut sys::zend_op_array>,
        mut functions: Vec<*mut sys::zend_op_array>,
        classes: Vec<*mut sys::zend_class_entry>,
        is_cached: bool,
    ) -> Self {
        functions.splice(..0, main);
        // SAFETY: the caller's promise. An abstract method's oplines never run.
        functions.retain(|&function| unsafe { (*function).fn_flags } & sys::ZEND_ACC_ABSTRACT == 0);
        Self { functions, classes, is_cached }
    }

    pub fn is_cached(&self) -> bool {
        self.is_cached
    }

    pub fn functions(&self) -> impl ExactSizeIterator<Item = OpArray<'_>> {
        // SAFETY: the op_arrays change only through `&mut self`.
        self.functions.iter().map(|&function| unsafe { OpArray::from_raw(function) })
    }

    pub fn classes(&self) -> impl Iterator<Item = ClassView<'_>> {
        // SAFETY: the constructor's promise.
        self.classes.iter().map(|&class| ClassView(unsafe { &*class }))
    }

    /// How many more bytes the request may allocate. Passing its limit would jump out over Rust's frames.
    pub fn heap_room() -> usize {
        // SAFETY: reads the allocator's counters.
        unsafe { sys::tusk_heap_room() }
    }

    /// Gives the function at `index` of `functions()` the code that was drafted from it.
    pub fn install(&mut self, index: usize, draft: Draft) {
        // SAFETY: `&mut self` rules out any view of the old code.
        unsafe { draft.install(&mut *self.functions[index]) }
    }

    /// See `OpArray::ticket`.
    pub fn give_ticket(&mut self, index: usize, ticket: usize) {
        // SAFETY: `&mut self` rules out any view of the function.
        unsafe { super::unit::give_ticket(self.functions[index], ticket) }
    }

    /// `INIT_FCALL` holds the size of its callee's frame. `callee` finds that function's index by its name.
    pub fn refit_calls(&mut self, callee: impl Fn(&[u8]) -> Option<usize>) {
        for (caller, view) in self.functions.iter().zip(self.functions()) {
            for index in 0..view.op_count() {
                let op = view.op(index);
                let (sys::ZEND_INIT_FCALL, Operand::Const(name)) = (op.opcode(), op.op2()) else { continue };
                let Some(callee) = name.as_str().and_then(|name| callee(name.bytes())) else { continue };
                let arguments = op.extended_value();
                // SAFETY: both functions are the script's, and the view of this opline is not used again.
                unsafe {
                    (*(**caller).opcodes.add(index as usize)).op1.num =
                        sys::tusk_call_frame_size(self.functions[callee], arguments);
                }
            }
        }
    }
}
