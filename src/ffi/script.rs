//! One compiled file, handed over to be rewritten.

use super::symbols::ClassView;
use super::{Draft, OpArray, Operand, sys};

/// Who will run the code. Each is a wider circle than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    Request,
    /// Every request of a server whose workers are alike.
    Workers,
    /// Every pool of PHP-FPM. Each may disable functions and classes, and load further extensions.
    Pools,
    /// Whoever reads opcache's file cache, with any SAPI, settings and extensions.
    Processes,
}

impl Sharing {
    /// Whether all have the functions and classes that this process had at start-up, in the same order.
    pub fn has_same_builtins(self) -> bool {
        self < Self::Pools
    }

    /// Whether all have the extensions that this process had at start-up, and so their constants.
    pub fn has_same_extensions(self) -> bool {
        self < Self::Processes
    }
}

pub struct Script {
    /// Top-level code first, if there is any.
    functions: Vec<*mut sys::zend_op_array>,
    classes: Vec<*mut sys::zend_class_entry>,
    sharing: Sharing,
}

impl Script {
    /// `functions` holds every op_array that the file declares but `main`, once for each `opcodes` pointer.
    /// `classes` holds those that surely have their names once the file is loaded.
    ///
    /// # Safety
    /// Every pointer stays valid while the `Script` lives. The op_arrays have been through the compiler's second pass,
    /// are on the request's heap, have never run, and are used by nothing else meanwhile.
    pub unsafe fn new(
        main: Option<*mut sys::zend_op_array>,
        mut functions: Vec<*mut sys::zend_op_array>,
        classes: Vec<*mut sys::zend_class_entry>,
        sharing: Sharing,
    ) -> Self {
        functions.splice(..0, main);
        // SAFETY: the caller's promise. An abstract method's oplines never run.
        functions.retain(|&function| unsafe { (*function).fn_flags } & sys::ZEND_ACC_ABSTRACT == 0);
        Self { functions, classes, sharing }
    }

    pub fn sharing(&self) -> Sharing {
        self.sharing
    }

    pub fn functions(&self) -> impl ExactSizeIterator<Item = OpArray<'_>> {
        // SAFETY: the op_arrays change only through `&mut self`.
        self.functions.iter().map(|&function| unsafe { OpArray::from_raw(function) })
    }

    pub fn declared_classes(&self) -> impl Iterator<Item = ClassView<'_>> {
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
