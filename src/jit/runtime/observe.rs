//! Notes what an opline is about to work on. It only looks: the engine's handler does the work.
#![forbid(unsafe_code)]

use super::records;
use super::state::server;
use crate::builtins::{self, Lowering};
use crate::ffi::{ArrayKey, Class, LiveArray, LiveFrame, LiveObject, Op, Operand, Protocol, Slot, Zval, engine, sys};
use crate::jit::profile::{Port, Record, Seen, Site, TargetKind};
use crate::jit::types::Types;
use crate::optimizer::opcodes::{self, Access, Traits};
use std::sync::atomic::Ordering::Relaxed;

struct Observer<'a> {
    frame: LiveFrame<'a>,
    op: Op<'a>,
    record: &'a Record,
    site: &'a Site,
}

pub fn observe(frame: LiveFrame, record: &Record, index: u32) {
    let function = frame.code();
    let (op, site) = (function.op(index), &record.sites()[index as usize]);
    if site.count() == 0 {
        record.newly_recorded.fetch_add(1, Relaxed);
    }
    site.note_run();
    record.note_scope(function.callable());
    let Some(info) = opcodes::info(op.opcode()) else { return };
    // The class that an opline has autoloaded is only there afterwards. `new` may have skipped its call.
    for earlier in index.saturating_sub(2)..index {
        let site = &record.sites()[earlier as usize];
        if site.seen().contains(Seen::UNLOADED) {
            Observer { frame, op: function.op(earlier), record, site }.named_class();
        }
    }

    let observer = Observer { frame, op, record, site };
    let op1 = observer.read(Port::Op1, op.op1(), !info.has(Traits::RAW1));
    // A temporary that the opline only writes holds nothing yet.
    let is_loop_value = matches!(op.opcode(), sys::ZEND_FE_FETCH_R | sys::ZEND_FE_FETCH_RW);
    let is_read = !is_loop_value && matches!(info.op2, Access::Read | Access::Bind);
    let op2 = observer.read(Port::Op2, op.op2(), is_read && !info.has(Traits::RAW2));
    if info.has_op_data() {
        observer.operand(Port::Data, function.op(index + 1).op1());
    }
    let uses_this = matches!(op.op1(), Operand::Unused(_)) && info.has(Traits::THIS);
    observer.details(if uses_this { frame.this() } else { op1 }, op2);
}

impl<'a> Observer<'a> {
    /// `is_value` says whether the operand, should it be a temporary, holds a PHP value.
    #[inline(always)]
    fn read(&self, port: Port, operand: Operand<'a>, is_value: bool) -> Option<Zval<'a>> {
        match operand {
            Operand::Unused(_) => None,
            Operand::Tmp(_) | Operand::Var(_) if !is_value => None,
            _ => self.operand(port, operand),
        }
    }

    #[inline(always)]
    fn operand(&self, port: Port, operand: Operand<'a>) -> Option<Zval<'a>> {
        Some(self.value(port, self.frame.operand(operand)?.through_indirect()))
    }

    #[inline(always)]
    fn value(&self, port: Port, value: Zval<'a>) -> Zval<'a> {
        let inner = value.through_reference();
        self.note_type(port, Types::of_code(inner.type_code()), value.type_code() == sys::IS_REFERENCE);
        inner
    }

    #[inline(always)]
    fn note_type(&self, port: Port, types: Types, by_reference: bool) {
        if !self.site.has_seen(port, types, by_reference) {
            self.note_new_type(port, types, by_reference);
        }
    }

    #[cold]
    fn note_new_type(&self, port: Port, types: Types, by_reference: bool) {
        // A function without notes has no native code, whose view of the profile would have to be remembered.
        if self.record.has_notes.load(Relaxed) && self.site.observed(port).is_some_and(|it| !it.types.contains(types)) {
            server().listener.found_new_type(self.record, self.site, port, types);
        }
        self.site.note_type(port, types, by_reference);
    }

    fn found(&self, value: Option<Zval<'a>>) {
        if value.map(|value| self.value(Port::Found, value)).is_none() {
            self.note_type(Port::Found, Types::UNDEF, false);
        }
    }

    fn class_of(&self, value: Option<Zval>) {
        if let Some(object) = value.and_then(Zval::live_object) {
            records::note_class(self.record, self.site, object.class());
        }
    }

    fn layout(&self, array: LiveArray) {
        // An empty array takes its layout from the first key.
        if array.used() != 0 {
            self.site.note(if array.is_packed() { Seen::PACKED } else { Seen::HASHED });
        }
        if array.is_shared() {
            self.site.note(Seen::SHARED);
        }
    }

    fn element(&self, container: Option<Zval<'a>>, key: Option<Zval<'a>>) -> Option<()> {
        self.class_of(container);
        let array = container?.live_array().or_else(|| container?.live_object()?.wrapped_array())?;
        self.layout(array);
        let key = key?.as_int().map(ArrayKey::Int).or_else(|| key?.as_str().map(ArrayKey::of_string))?;
        self.found(array.get(key));
        Some(())
    }

    fn property(&self, object: Option<Zval<'a>>, name: Option<Zval<'a>>) -> Option<()> {
        self.class_of(object);
        let object = object?.live_object()?;
        if object.class()?.has_only_dynamic_properties() {
            let name = ArrayKey::Str(name?.as_str()?);
            self.found(object.dynamic_properties().and_then(|table| table.get(name)));
            return Some(());
        }
        let property = object.class()?.property(name?.as_str()?, self.frame.code().callable().scope())?;
        self.found(Some(object.property(property.member)?));
        Some(())
    }

    fn next_element(&self, iterator: Zval<'a>) -> Option<()> {
        self.class_of(iterator.iterated_object());
        if iterator.live_object().and_then(LiveObject::class).is_some_and(Class::is_plain) {
            self.class_of(Some(iterator));
        }
        if let Some(value) = iterator.iterated_value() {
            self.found(Some(value));
        }
        let array = iterator.live_array()?;
        self.layout(array);
        let (key, value) = array.at(iterator.extra())?;
        self.note_type(Port::Data, if matches!(key, ArrayKey::Int(_)) { Types::INT } else { Types::STRING }, false);
        self.found(Some(value));
        Some(())
    }

    /// The closure or the method that a builtin is to call counts as a callee too.
    fn call(&self) -> Option<()> {
        let callee = self.frame.pending_callee()?;
        records::note_callee(self.record, self.site, callee);
        let name = callee.name().filter(|_| callee.code().is_none())?;
        // Most calls pass no object, and need no search of the table.
        (0..).map_while(|index| self.frame.pending_argument(index)).find_map(Zval::live_object)?;
        let row = builtins::named(name.bytes())?;
        let object = |index| self.frame.pending_argument(index)?.live_object();
        let callback = match row.lowering {
            Some(Lowering::Count) => object(0)?.class()?.protocol_method(Protocol::Count)?,
            _ => object(row.iteration?.callback_index())?.closure_function()?,
        };
        callback.code().map(|_| records::note_callee(self.record, self.site, callback))
    }

    /// How many elements of a list are spread. `most` is the length of a slice of it.
    fn spread(&self, list: Option<Zval>, most: Option<Zval>) -> Option<u32> {
        let count = list?.live_array().filter(|list| list.is_dense_list())?.count();
        let Some(most) = most else { return Some(count) };
        Some(count.checked_sub(self.op.extended_value())?.min(most.as_int()?.try_into().ok()?))
    }

    fn callable(&self, callable: Zval<'a>) -> Option<()> {
        self.class_of(Some(callable));
        self.found(callable.live_array()?.get(ArrayKey::Int(0)));
        Some(())
    }

    /// The class in op1.
    fn named_class(&self) {
        let class = match self.op.op1() {
            Operand::Const(name) => engine::class_named_by(name),
            Operand::Var(_) if self.op.opcode() != sys::ZEND_NEW => return,
            Operand::Var(_) => self.frame.class_to_instantiate(self.op),
            _ => self.frame.called_scope(),
        };
        match (class, self.op.op1()) {
            (None, Operand::Const(_)) => self.site.note(Seen::UNLOADED),
            _ => records::note_class(self.record, self.site, class),
        }
    }

    fn details(&self, op1: Option<Zval<'a>>, op2: Option<Zval<'a>>) -> Option<()> {
        use sys::*;
        match self.op.opcode() {
            ZEND_FETCH_DIM_R
            | ZEND_FETCH_DIM_IS
            | ZEND_FETCH_DIM_W
            | ZEND_FETCH_DIM_RW
            | ZEND_FETCH_DIM_FUNC_ARG
            | ZEND_FETCH_DIM_UNSET
            | ZEND_UNSET_DIM
            | ZEND_FETCH_LIST_R
            | ZEND_ISSET_ISEMPTY_DIM_OBJ
            | ZEND_ASSIGN_DIM
            | ZEND_ASSIGN_DIM_OP => self.element(op1, op2)?,
            ZEND_FETCH_OBJ_R
            | ZEND_FETCH_OBJ_IS
            | ZEND_FETCH_OBJ_W
            | ZEND_FETCH_OBJ_RW
            | ZEND_FETCH_OBJ_FUNC_ARG
            | ZEND_FETCH_OBJ_UNSET
            | ZEND_ISSET_ISEMPTY_PROP_OBJ
            | ZEND_ASSIGN_OBJ
            | ZEND_UNSET_OBJ
            | ZEND_ASSIGN_OBJ_OP
            | ZEND_PRE_INC_OBJ
            | ZEND_PRE_DEC_OBJ
            | ZEND_POST_INC_OBJ
            | ZEND_POST_DEC_OBJ => self.property(op1, op2)?,
            ZEND_FE_FETCH_R => self.next_element(op1?)?,
            ZEND_INIT_METHOD_CALL => {
                if !op1?.live_object()?.has_standard_methods() {
                    self.site.note(Seen::OWN_METHODS);
                }
                self.class_of(op1);
            }
            ZEND_FE_FETCH_RW => self.layout(op1?.live_array()?),
            ZEND_INSTANCEOF | ZEND_VERIFY_RETURN_TYPE | ZEND_CLONE | ZEND_COUNT | ZEND_CAST => self.class_of(op1),
            ZEND_CONCAT | ZEND_FAST_CONCAT | ZEND_ROPE_INIT | ZEND_ROPE_ADD | ZEND_ROPE_END => {
                [op1, op2].into_iter().for_each(|part| self.class_of(part))
            }
            ZEND_INIT_DYNAMIC_CALL | ZEND_INIT_USER_CALL => self.callable(op2?)?,
            ZEND_NEW | ZEND_INIT_STATIC_METHOD_CALL | ZEND_FETCH_CLASS_CONSTANT => self.named_class(),
            ZEND_RECV | ZEND_RECV_INIT => {
                let argument = self.frame.operand(Operand::Cv(Slot(self.op.op1_number() - 1)))?;
                // A missing one says nothing of how the others are passed.
                self.class_of((argument.type_code() != IS_UNDEF).then(|| self.value(Port::Op1, argument)))
            }
            ZEND_DIV => {
                let exact = op1?.as_int()?.checked_rem(op2?.as_int()?)? == 0;
                self.note_type(Port::Found, if exact { Types::INT } else { Types::FLOAT }, false);
            }
            _ if TargetKind::of(self.op) == TargetKind::Function => self.call()?,
            _ if TargetKind::of(self.op) == TargetKind::Length => {
                records::note_length(self.record, self.site, self.spread(op1, op2))
            }
            _ => {}
        }
        Some(())
    }
}
