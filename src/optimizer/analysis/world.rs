//! What a function may assume about names: only what holds in every request that can run it.

use super::builtins;
use super::fact::{Fact, same_name};
use crate::ffi::symbols::ClassView;
use crate::ffi::zend::*;
use crate::ffi::{Callable, Constants, OpArray, Operand, Script, Sharing, Str, Zval};
use crate::optimizer::code::{Arg, Code, Inst};
use rustc_hash::FxHashMap;
use std::cell::Cell;

/// What callers know of one of the file's functions, once it has been analysed.
#[derive(Clone, Copy, Default)]
pub struct Summary<'a> {
    pub returns: Option<Fact<'a>>,
    /// The function does nothing but return this.
    pub constant: Option<Zval<'a>>,
}

pub struct World<'a> {
    pub constants: &'a Constants,
    pub sharing: Sharing,
    /// The functions and classes that are declared as soon as the file is loaded, by lower-case name.
    /// Traits are left out, since using one directly is deprecated.
    functions: FxHashMap<Vec<u8>, OpArray<'a>>,
    classes: FxHashMap<Vec<u8>, ClassView<'a>>,
    indices: FxHashMap<*const zend_function, u32>,
    pub summaries: Vec<Cell<Summary<'a>>>,
    /// For each function, `may_change_checked_result`.
    loose_results: Vec<bool>,
}

/// The lower-case name of a function that exists as soon as its file is loaded.
pub fn hoisted_name(function: OpArray) -> Option<Vec<u8>> {
    let is_hoisted = function.has_flag(ZEND_ACC_TOP_LEVEL) && !function.has_flag(ZEND_ACC_CLOSURE);
    let name = function.function_name().filter(|_| is_hoisted && function.callable().declaring_class().is_none())?;
    Some(name.bytes().to_ascii_lowercase())
}

/// The class that `self` means. Closures can be rebound, and a trait's methods belong to each class that uses it.
pub fn fixed_scope(function: OpArray) -> Option<ClassView> {
    let is_movable = function.has_flag(ZEND_ACC_CLOSURE | ZEND_ACC_TRAIT_CLONE) || function.function_name().is_none();
    function.callable().declaring_class().filter(|scope| !is_movable && !scope.has_flag(ZEND_ACC_TRAIT))
}

/// A returned reference stays one after its type is checked. On the way out, a `finally` or the destructor of a loop's
/// subject can then give it a value of another type.
fn may_change_checked_result(function: OpArray) -> bool {
    function.ops().zip(function.ops().skip(1)).any(|(op, next)| {
        op.opcode() == ZEND_VERIFY_RETURN_TYPE
            && matches!(op.op1(), Operand::Cv(_) | Operand::Var(_))
            && next.opcode() != ZEND_RETURN
    })
}

impl<'a> World<'a> {
    /// Knows only builtins.
    pub fn without_file(constants: &'a Constants) -> Self {
        let (functions, classes, indices, summaries, loose_results) = Default::default();
        Self { constants, sharing: Sharing::Processes, functions, classes, indices, summaries, loose_results }
    }

    pub fn of(script: &'a Script, constants: &'a Constants) -> Self {
        let classes = script.declared_classes().filter(|class| {
            class.has_flag(ZEND_ACC_TOP_LEVEL) && class.has_flag(ZEND_ACC_LINKED) && !class.has_flag(ZEND_ACC_TRAIT)
        });
        let classes = classes.map(|class| (class.name().bytes().to_ascii_lowercase(), class));
        Self {
            constants,
            sharing: script.sharing(),
            functions: script.functions().filter_map(|function| Some((hoisted_name(function)?, function))).collect(),
            classes: classes.collect(),
            indices: script.functions().map(|function| function.callable().as_ptr()).zip(0..).collect(),
            summaries: vec![Cell::default(); script.functions().len()],
            loose_results: script.functions().map(may_change_checked_result).collect(),
        }
    }

    /// The function's place among the script's.
    pub fn index_of(&self, function: Callable) -> Option<u32> {
        self.indices.get(&function.as_ptr()).copied()
    }

    /// Whether every result of the function has its declared type.
    pub fn keeps_return_type(&self, function: Callable) -> bool {
        if function.is_builtin() {
            builtins::keeps_return_type(function)
        } else {
            self.index_of(function).is_some_and(|index| !self.loose_results[index as usize])
        }
    }

    /// The builtin behind a frameless call. Only the process that compiled the file surely has it: an FPM pool frees
    /// the functions that it disables.
    pub fn frameless(&self, call: &Inst) -> Option<Callable> {
        let has_file = !self.indices.is_empty();
        has_file.then(|| Callable::frameless(call.extended))?
    }

    pub fn own_function(&self, lower_case_name: &[u8]) -> Option<Callable> {
        self.functions.get(lower_case_name).map(|&function| function.callable())
    }

    pub fn class(&self, code: &Code<'a>, lower_case_name: Str) -> Option<ClassView<'a>> {
        fixed_scope(code.source)
            .filter(|scope| same_name(scope.name(), lower_case_name))
            .or_else(|| self.classes.get(lower_case_name.bytes()).copied())
    }

    /// The same for a name as it was written.
    pub fn class_named(&self, code: &Code<'a>, name: Str) -> Option<ClassView<'a>> {
        let mut candidates = fixed_scope(code.source).into_iter().chain(self.classes.values().copied().take(8));
        candidates.find(|class| same_name(class.name(), name)).or_else(|| {
            (self.classes.len() > 8).then(|| self.classes.get(&name.bytes().to_ascii_lowercase()).copied())?
        })
    }

    /// The class that an operand names, and whether it may be a subclass instead.
    pub fn class_operand(&self, code: &Code<'a>, operand: Arg) -> Option<(ClassView<'a>, bool)> {
        match operand {
            Arg::Const(_) => Some((self.class(code, code.name(operand, 1)?)?, false)),
            Arg::Unused(fetch) => match (fixed_scope(code.source)?, fetch & ZEND_FETCH_CLASS_MASK) {
                (scope, ZEND_FETCH_CLASS_SELF) => Some((scope, false)),
                (scope, ZEND_FETCH_CLASS_STATIC) => Some((scope, !scope.has_flag(ZEND_ACC_FINAL))),
                _ => None,
            },
            _ => None,
        }
    }

    /// The function that an opline starts a call of.
    pub fn callee(&self, code: &Code<'a>, init: &Inst) -> Option<Callee> {
        let exactly = |signature| Callee { signature, is_exact: true };
        let function = |name: Str| self.own_function(name.bytes()).or_else(|| Callable::builtin(name.bytes()));
        match init.opcode {
            ZEND_INIT_FCALL => function(code.name(init.op2, 0)?).map(exactly),
            ZEND_INIT_FCALL_BY_NAME | ZEND_INIT_NS_FCALL_BY_NAME if !self.functions.is_empty() => {
                self.own_function(code.name(init.op2, 1)?.bytes()).map(exactly)
            }
            ZEND_INIT_METHOD_CALL if init.op1.is_unused() => {
                let scope = fixed_scope(code.source)?;
                let method = scope.method(code.name(init.op2, 1)?)?;
                Callee::method(method, !method.has_flag(ZEND_ACC_PRIVATE) && !scope.has_flag(ZEND_ACC_FINAL))
            }
            ZEND_INIT_STATIC_METHOD_CALL => {
                let (class, may_be_subclass) = self.class_operand(code, init.op1)?;
                let method = class.method(code.name(init.op2, 1)?)?;
                // What the caller may not see goes to `__callStatic`, and a subclass may reuse a private name.
                let is_visible = method.has_flag(ZEND_ACC_PUBLIC) || fixed_scope(code.source) == Some(class);
                let is_sure = is_visible && !(may_be_subclass && method.has_flag(ZEND_ACC_PRIVATE));
                Callee::method(method, may_be_subclass).filter(|_| is_sure)
            }
            ZEND_NEW => match self.class_operand(code, init.op1)? {
                (class, false) => class.constructor().map(exactly),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn summary(&self, callee: Callee) -> Summary<'a> {
        let index = (callee.is_exact && !callee.signature.is_builtin()).then(|| self.index_of(callee.signature));
        index.flatten().map(|index| self.summaries[index as usize].get()).unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub struct Callee {
    pub signature: Callable,
    /// If not, an override may run: it takes the declared arguments the same way, and returns within the same type.
    pub is_exact: bool,
}

impl Callee {
    fn method(signature: Callable, may_be_subclass: bool) -> Option<Self> {
        let is_exact = !may_be_subclass || signature.has_flag(ZEND_ACC_FINAL);
        // A constructor need not be compatible with its parent's.
        (is_exact || !signature.has_flag(ZEND_ACC_CTOR)).then_some(Self { signature, is_exact })
    }
}
