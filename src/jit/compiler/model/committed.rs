//! The second phase of a fast path. It changes things, so it has no way to guard or to decline.

use super::allocation::{self, allocating};
use super::attempts;
use super::calls;
use super::context::Activation;
use super::door::Door;
use super::frames;
use super::garbage;
use super::ledger::Ledger;
use super::returning;
use super::state::{CallKind, Key, Shape, Temp};
use super::value::{Hold, Local, Place, Type, Val};
use super::values::Values;
use super::variables::{self, Target};
use crate::ffi::{Callable, Operand, Slot, layout, sys};
use crate::jit::ir::{
    CFunction, Call, Callee, EnginePart, Heap, Helper, Op, Survivor, Symbol, ThreadPart, Value, Width,
};
use crate::jit::profile::Port;
use crate::jit::types::Types;
use crate::optimizer::opcodes::Traits;
use std::ops::{Deref, DerefMut};

/// A method that takes a value takes its count too, if it has one. The ledger checks that each count goes somewhere.
pub struct Committed<'v, 'a> {
    values: &'v mut Values<'a>,
    ledger: Ledger,
}

impl<'a> Deref for Committed<'_, 'a> {
    type Target = Values<'a>;

    fn deref(&self) -> &Values<'a> {
        self.values
    }
}

impl DerefMut for Committed<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.values
    }
}

/// Operands, results and variables.
impl<'v, 'a> Committed<'v, 'a> {
    pub(super) fn new(values: &'v mut Values<'a>) -> Self {
        values.has_changed = true;
        Self { values, ledger: Ledger::default() }
    }

    pub(super) fn into_ledger(self) -> Ledger {
        self.ledger
    }

    fn give_up(&mut self, val: Val) -> Val {
        self.ledger.give_up(self.values, val)
    }

    /// Uses up an operand, if it is a temporary.
    pub fn consume(&mut self, port: Port) {
        if let Some(val) = self.take_as_is(port) {
            self.discard(val, Survivor::Ignore);
        }
    }

    /// Uses up the operands that the handler would and that are left, in its order.
    pub fn consume_operands(&mut self) {
        let info = self.info();
        let mut ports = [(Port::Op1, !info.keeps_op1()), (Port::Op2, true), (Port::Data, info.has_op_data())];
        if info.has(Traits::BACKWARDS) {
            ports.reverse();
        }
        for (port, is_freed) in ports {
            if is_freed && !self.ledger.is_used_up(port) {
                self.consume(port);
            }
        }
    }

    /// Likewise, and gives the result.
    pub fn conclude(&mut self, result: Val) {
        self.consume_operands();
        self.set_result(result);
    }

    /// Gives op1, checked as `val`, as the result.
    pub fn move_to_result(&mut self, val: Val) {
        let val = self.take(Port::Op1, val);
        self.set_result(val);
    }

    /// Uses up an operand whose value, checked as `val`, goes somewhere else.
    pub fn take(&mut self, port: Port, val: Val) -> Val {
        match self.operand(port) {
            operand if self.is_behind_reference(operand) => {
                self.consume(port);
                val
            }
            Operand::Cv(slot) => self.lend(slot.0),
            _ => self.take_as_is(port).unwrap_or(val),
        }
    }

    /// Uses up an operand that is a temporary, and gives what it holds, even if that is a reference.
    pub fn take_as_is(&mut self, port: Port) -> Option<Val> {
        let (Operand::Tmp(slot) | Operand::Var(slot)) = self.operand(port) else { return None };
        self.ledger.note_used_up(self.values, port);
        Some(self.take_temp(Temp::zval(slot)))
    }

    pub fn take_temp(&mut self, temp: Temp) -> Val {
        let val = variables::remove_temp(self.values, temp);
        self.ledger.receive(self.values, val)
    }

    pub fn forget_temp(&mut self, temp: Temp) {
        self.values.state.frame_mut().temps.retain(|it| it.0 != temp);
    }

    pub fn set_temp(&mut self, temp: Temp, val: Val) {
        let val = self.give_up(val);
        variables::set_temp(self.values, temp, val);
    }

    /// Writes a temporary that will live long to the frame, where there is one, so that it needs no register.
    pub fn park(&mut self, temp: Temp) {
        if self.own_call().exists {
            frames::flush(self.values, self.values.here(Key::Temp(temp)));
        }
    }

    /// The result may have an operand's slot, so the operands are used up first.
    pub fn set_result(&mut self, val: Val) {
        let val = self.give_up(val);
        variables::set_result(self.values, val);
    }

    /// A copy of a variable's value.
    pub fn lend(&mut self, variable: u32) -> Val {
        variables::lend(self.values, variable)
    }

    /// Replaces a variable's value, even if that is a reference.
    pub fn set_variable(&mut self, index: u32, val: Val) {
        let val = self.give_up(val);
        variables::set_variable(self.values, index, val);
    }

    /// Replaces `old`, which is no reference. Returns a copy of the new value.
    pub fn write(&mut self, target: Target, old: Val, new: Val) -> Val {
        let new = self.give_up(new);
        variables::write(self.values, target, old, new)
    }

    /// Puts a value in the place of one whose count a helper has taken over.
    pub fn replace_in_place(&mut self, target: Target, val: Val) {
        let val = self.give_up(val);
        variables::store_over(self.values, target, val);
        variables::note_stored(self.values, target, val);
    }

    /// Puts a value where there is none to release.
    pub fn initialise(&mut self, place: Place, val: Val) {
        self.materialize(val);
        let val = self.give_up(val);
        let val = self.values.own(val);
        self.values.store_zval(place, val, Types::SLOT);
    }

    pub fn store(&mut self, width: Width, base: Value, offset: i32, heap: Heap, value: Value) {
        self.values.store(width, base, offset, heap, value);
    }
}

/// Counts, and new values.
impl Committed<'_, '_> {
    /// The value with a count of its own.
    pub fn own(&mut self, val: Val) -> Val {
        let val = self.give_up(val);
        let val = self.values.own(val);
        self.ledger.receive(self.values, val)
    }

    /// Accepts the count that a helper has made, or that memory no longer holds.
    pub fn claim(&mut self, val: Val) -> Val {
        self.ledger.receive(self.values, val.held(Hold::Owned))
    }

    /// The payload, for a helper that takes over the value's count.
    pub fn hand_over(&mut self, val: Val) -> Value {
        let val = self.give_up(val);
        self.payload(val)
    }

    /// Releases the value when the opline is done. Call in the order in which the engine releases.
    pub fn discard(&mut self, val: Val, survivor: Survivor) {
        let val = self.give_up(val);
        garbage::discard(self.values, val, survivor);
    }

    /// Call before the target's value is changed in place, or moved: gives its copies the counts that they lack.
    pub fn count_copies(&mut self, target: Target, types: Types) {
        variables::count_copies(self.values, target, types);
    }

    /// Likewise for any value of these types that is borrowed from the heap.
    pub fn count_heap_borrows(&mut self, types: Types) {
        garbage::own_heap_borrows(self.values, types);
    }

    pub fn call(&mut self, call: Call) -> Value {
        allocation::call_helper(self.values, call)
    }

    /// Calls a helper that can run PHP code, with the frames in place. Leaves for the interpreter if that throws.
    pub fn call_out(&mut self, call: Call) -> Value {
        let (door, (helper, args)) = (Door::open(self.values), call.into_parts());
        self.ledger.note_php_code();
        let result = door.emit(self.values, Op::Call(helper), &args);
        self.values.emit(Op::CheckException, &[]);
        door.close(self.values);
        result
    }

    /// Calls a helper that makes a value of this type.
    pub fn make(&mut self, ty: impl Into<Type>, call: Call) -> Val {
        let (ty, payload) = (ty.into(), self.call(call));
        let val = match ty.set {
            Types::STRING => self.string(payload, Hold::Owned),
            Types::ARRAY => self.owned_array(payload),
            _ => self.typed(ty, payload),
        };
        self.claim(val)
    }

    pub fn fill_scratch(&mut self, words: &[Value]) {
        allocation::fill_scratch(self.values, words);
    }

    /// An object, array or closure that stays in registers until something needs its address.
    pub fn new_unallocated(&mut self, ty: Type, shape: Shape, fields: Vec<Val>) -> Val {
        let val = self.values.new_fresh(ty, shape, fields);
        self.claim(val)
    }

    /// Adds an element to an unallocated array, with its key unless that is the next of a list.
    pub fn add_to_unallocated(&mut self, array: Val, key: Option<Value>, element: Val) {
        let element = self.give_up(element);
        let element = self.values.refreshed(element);
        let index = array.fresh().and_then(|id| self.values.state.fresh_index(id)).expect("it is unallocated");
        let fresh = &mut self.values.state.fresh[index];
        fresh.fields.push(Local::Dirty(element));
        if let Shape::Array { keys, capacity } = &mut fresh.shape {
            keys.extend(key);
            *capacity = (*capacity).max(fresh.fields.len() as u32);
        }
    }

    /// Gives an unallocated closure the value of the variable at that offset.
    pub fn capture(&mut self, closure: Val, offset: i32, val: Val) {
        let val = self.give_up(val);
        let val = self.values.refreshed(val);
        let index = closure.fresh().and_then(|id| self.values.state.fresh_index(id)).expect("it is unallocated");
        let fresh = &mut self.values.state.fresh[index];
        let Shape::Closure(shape) = &mut fresh.shape else { unreachable!("only a closure captures") };
        fresh.fields.insert(shape.this_index(), Local::Dirty(val));
        shape.offsets.push(offset);
    }

    /// Gives an unallocated object that has no declared properties an empty table, unallocated too, for others.
    pub fn add_unallocated_table(&mut self, object: Val) {
        let shape = Shape::empty_array(0);
        let table = self.values.new_fresh(Types::ARRAY.into(), shape, Vec::new());
        // Making room for the table may have allocated the object.
        let Some(index) = object.fresh().and_then(|id| self.values.state.fresh_index(id)) else {
            return drop(self.values.state.fresh.pop());
        };
        let fresh = &mut self.values.state.fresh[index];
        if let Shape::Object(class) = fresh.shape {
            (fresh.shape, fresh.fields) = (Shape::WithTable(class), vec![Local::Dirty(table)]);
        }
    }

    /// A list that stays unallocated while it can.
    pub fn new_list(&mut self, elements: &[Val]) -> Val {
        if elements.is_empty() {
            let empty = self.address(Symbol::Engine(EnginePart::EmptyArray));
            return self.tagged(Types::ARRAY, empty, sys::IS_ARRAY, Hold::Lasting);
        }
        let list = self.new_unallocated(Types::ARRAY.into(), Shape::empty_array(0), Vec::new());
        self.extend_unallocated(list, elements);
        list
    }

    pub fn extend_unallocated(&mut self, list: Val, elements: &[Val]) {
        elements.iter().for_each(|&element| self.add_to_unallocated(list, None, element));
    }

    /// Another holder's copy of a value that the state keeps.
    pub fn copy(&mut self, val: Val) -> Val {
        if val.is_owned() { self.own(val.held(Hold::Heap)) } else { val }
    }
}

/// Calls and returns.
impl Committed<'_, '_> {
    pub fn begin_call(&mut self, kind: CallKind, callee: Val, this: Val, arg_count: u32) {
        let (callee, this) = (self.give_up(callee), self.give_up(this));
        calls::begin(self.values, kind, callee, this, arg_count);
    }

    pub fn send(&mut self, argument: Val) {
        let argument = self.give_up(argument);
        calls::send(self.values, argument);
    }

    /// Sends an argument out of turn, or one that was skipped. The call is in registers.
    pub fn send_at(&mut self, position: u32, argument: Val) {
        let argument = self.give_up(argument);
        calls::send_at(self.values, position, argument);
    }

    pub fn set_argument_mode(&mut self, by_reference: bool) {
        calls::set_argument_mode(self.values, by_reference);
    }

    /// Ends the innermost pending call, which is in registers, without making it.
    pub fn drop_call(&mut self) {
        let call = self.values.state.frame_mut().calls.pop().expect("a call has been begun");
        call.args.into_iter().filter_map(Local::val).for_each(|it| garbage::discard(self.values, it, Survivor::Ignore));
        if let Some(this) = call.this.val().filter(|_| call.kind.releases_this()) {
            garbage::discard(self.values, this, Survivor::Root);
        }
    }

    /// `substitute` runs in the place of the builtin's own code.
    pub fn call_builtin(&mut self, substitute: Option<Helper>, result: Type) {
        let substitute = substitute.map(|helper| self.address(Symbol::CFunction(CFunction::Helper(helper))));
        self.ledger.note_php_code();
        calls::call_builtin(self.values, substitute, result);
    }

    pub fn call_php(&mut self, callee: Callee, target: Option<Symbol>, result: Type) {
        let target = target.map(|target| self.address(target));
        self.ledger.note_php_code();
        calls::call_php(self.values, callee, target, result);
    }

    /// Calls a builtin that runs no PHP code, on a frame of the thread's own that only borrows the arguments.
    pub fn call_quietly(&mut self, function: Callable, this: Option<Val>, args: &[Val], result: Types) -> Val {
        let frame = self.address(Symbol::Thread(ThreadPart::BuiltinFrame));
        if let Some(this) = this.map(|this| self.payload(this)) {
            self.store(Width::Word, frame, layout::frame::THIS, Heap::SCRATCH, this);
        }
        for (index, &val) in (0..).zip(args) {
            let place = Place { base: frame, offset: Slot(index).frame_offset() as i32, heap: Heap::SCRATCH };
            self.values.store_zval(place, val, Types::SLOT);
        }
        let (callee, count) = (self.address(Symbol::Function(function)), self.int(args.len() as u32));
        self.store(Width::Word, frame, layout::frame::FUNCTION, Heap::SCRATCH, callee);
        self.store(Width::Bits32, frame, layout::frame::ARG_COUNT, Heap::SCRATCH, count);
        let destination = self.address(Symbol::Thread(ThreadPart::BuiltinResult));
        let (args, opline) = ([self.address(Symbol::Builtin(function))], self.current().opline());
        allocating(self.values, opline, |values| values.emit(Op::CallQuietly, &args));
        let val = self.load_zval(Place { base: destination, offset: 0, heap: Heap::SCRATCH }, result, Hold::Owned);
        self.claim(val)
    }

    /// Makes the innermost pending call a frame in registers.
    pub fn enter(&mut self, callee: &Activation) {
        calls::enter_inlined(self.values, callee);
    }

    /// Takes a variable's value out, with its count, as the function returns.
    pub fn move_out(&mut self, variable: u32) -> Val {
        let val = returning::move_out(self.values, variable);
        self.ledger.receive(self.values, val)
    }

    /// Releases the garbage now. After a destructor, the interpreter runs the current opline.
    pub fn collect_garbage_and_repeat(&mut self) {
        garbage::collect(self.values, self.values.index());
    }

    /// Ends an inlined call. Returns the result, for `Next::Caller`.
    pub fn leave(&mut self, result: Option<Val>) -> Option<Val> {
        let result = result.map(|result| self.give_up(result));
        returning::leave_inlined(self.values, result)
    }

    /// Gives the region's result to its caller, which may be known to want it. Returns whether that may have thrown.
    pub fn deliver(&mut self, destination: Value, result: Val, is_wanted: bool) -> bool {
        let result = self.give_up(result);
        if is_wanted {
            returning::deliver(self.values, result, destination);
        }
        !is_wanted && returning::deliver_or_drop(self.values, result, destination)
    }

    /// Releases what these places hold, and then the garbage, at once and with the frames in place.
    pub fn release_now(&mut self, places: &[Place]) {
        let door = Door::open(self.values);
        self.ledger.note_php_code();
        for &place in places {
            let old = self.load_zval(place, Types::ANY | Types::UNDEF, Hold::Owned);
            garbage::release_through(self.values, &door, old, Survivor::Root);
        }
        garbage::collect_through(self.values, &door);
        door.close(self.values);
    }

    /// Hands control back to the C code that resumed the generator, with the frame at that opline.
    pub fn suspend_generator(&mut self, opline: u32) {
        let (function, halt) = (self.function(), self.address(Symbol::Engine(EnginePart::Halt)));
        self.values.save_opline(Symbol::Opline(function, opline));
        self.values.emit(Op::Dispatch, &[halt]);
    }
}

/// What an attempt keeps.
impl Committed<'_, '_> {
    pub(super) fn begin_attempt(&mut self, kept: Vec<Val>) {
        let kept: Vec<_> = kept.into_iter().map(|val| self.give_up(val)).collect();
        attempts::begin(self.values, &kept);
    }

    pub fn keep(&mut self, index: usize, val: Val) {
        let val = self.give_up(val);
        let old = attempts::replace_kept(self.values, index, val);
        garbage::discard(self.values, old, Survivor::Ignore);
    }

    /// Leaves null in its place.
    pub fn take_kept(&mut self, index: usize) -> Val {
        let null = self.bare(Types::NULL);
        let val = attempts::replace_kept(self.values, index, null);
        self.ledger.receive(self.values, val)
    }

    pub fn end_attempt(&mut self) {
        attempts::end(self.values).into_iter().for_each(|val| garbage::discard(self.values, val, Survivor::Ignore));
    }

    pub fn end_attempt_with(&mut self, index: usize) -> Val {
        let val = self.take_kept(index);
        self.end_attempt();
        val
    }
}
