//! Whether a function's variables can be reached by name, behind the back of its oplines.

use crate::ffi::zend::*;
use crate::ffi::{Slot, Str};
use crate::optimizer::code::{Code, Inst};

/// The engine refuses to call these dynamically, so the name is always in the caller's code.
const SYMBOL_TABLE_FUNCTIONS: [&[u8]; 3] = [b"compact", b"extract", b"get_defined_vars"];

pub fn has_dynamic_locals(code: &Code) -> bool {
    code.source.function_name().is_none()
        || code.insts.iter().any(|inst| reaches_locals(code, inst))
        // The HTTP stream wrapper writes this one into whichever function is running.
        || (0..code.variable_count).any(|slot| code.variable_name(Slot(slot)).bytes() == b"http_response_header")
}

fn reaches_locals(code: &Code, inst: &Inst) -> bool {
    match inst.opcode {
        // A debugger may look at any variable between two statements.
        ZEND_INCLUDE_OR_EVAL | ZEND_EXT_STMT => true,
        ZEND_FETCH_R
        | ZEND_FETCH_W
        | ZEND_FETCH_RW
        | ZEND_FETCH_IS
        | ZEND_FETCH_FUNC_ARG
        | ZEND_FETCH_UNSET
        | ZEND_UNSET_VAR
        | ZEND_ISSET_ISEMPTY_VAR => inst.extended & (ZEND_FETCH_GLOBAL | ZEND_FETCH_GLOBAL_LOCK) == 0,
        ZEND_INIT_FCALL | ZEND_INIT_FCALL_BY_NAME | ZEND_INIT_NS_FCALL_BY_NAME => {
            global_callee_name(code, inst).is_some_and(|name| SYMBOL_TABLE_FUNCTIONS.contains(&name))
        }
        _ => false,
    }
}

/// The lower-case name of the global function that a call may reach.
fn global_callee_name<'a>(code: &Code<'a>, inst: &Inst) -> Option<&'a [u8]> {
    match inst.opcode {
        ZEND_INIT_FCALL => code.name(inst.op2, 0),
        ZEND_INIT_FCALL_BY_NAME => code.name(inst.op2, 1),
        ZEND_INIT_NS_FCALL_BY_NAME => code.name(inst.op2, 2),
        _ => None,
    }
    .map(Str::bytes)
}
