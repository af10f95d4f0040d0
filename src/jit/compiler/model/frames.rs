//! Bringing the VM's frames into line with the state, and taking them back into registers.

use super::allocation::call_helper;
use super::state::{CallIndex, CallKind, Key, Part, PendingCall, Position, Temp};
use super::value::{Hold, Lender, Local, Place, Repr, Type, Val};
use super::values::Values;
use crate::ffi::layout::{self, frame};
use crate::ffi::{Slot, sys};
use crate::jit::ir::{Call, Heap, IntOp, Op, Symbol, Value, Width};
use crate::jit::types::Types;

/// A slot of a frame that is being filled.
fn new_slot(frame: Value, index: u32) -> Place {
    Place { base: frame, offset: Slot(index).frame_offset() as i32, heap: Heap::NEW }
}

/// Writes a variable or temporary to the innermost existing frame, if that lacks it.
pub fn flush(values: &mut Values, position: Position) {
    let Some(val) = values.state.get(position).dirty() else { return };
    values.materialize(val);
    let (val, base) = (values.own(val), values.frame_pointer());
    match position {
        Position::Frame(_, Key::Variable(index) | Key::Temp(Temp(Slot(index), Part::Zval))) => {
            let place = values.slot_place(Slot(index));
            values.store_zval(place, val, Types::SLOT);
        }
        Position::Frame(_, Key::Temp(temp)) => {
            let (width, heap) = match temp.1 {
                Part::Position => (Width::Bits32, Heap::SLOT),
                _ => (Width::Word, Heap::SLOT.with_tags()),
            };
            let payload = values.payload(val);
            values.store(width, base, temp.offset(), heap, payload);
        }
        _ => unreachable!("a call's values are written when it is pushed"),
    }
    values.state.set(position, Local::Cached(val));
}

fn flush_frame(values: &mut Values, depth: usize) {
    let is_dirty_slot = |&(key, local): &(Key, Local)| key.is_slot() && local.dirty().is_some();
    for (key, _) in values.state.frames[depth].locals().filter(is_dirty_slot).collect::<Vec<_>>() {
        flush(values, Position::Frame(depth, key));
    }
}

/// Gives the VM everything.
pub fn sync(values: &mut Values) {
    sync_below(values, values.state.stack().count());
}

/// Likewise, but for the innermost pending calls from this height on.
pub fn sync_below(values: &mut Values, height: usize) {
    values.allocate_all();
    raise_stack(values, height);
    flush_frame(values, values.state.depth());
}

/// Makes that many frames and pending calls exist.
pub fn raise_stack(values: &mut Values, height: usize) {
    let missing = values.state.stack().take(height).filter(|it| !it.2.exists);
    for (depth, index) in missing.map(|(depth, index, _)| (depth, index)).collect::<Vec<_>>() {
        if index.is_none() {
            create_frame(values, depth);
            continue;
        }
        ready_callee(values, values.state.frames[depth].call(index).kind);
        let (call, base) = (push_call(values, depth, index), values.frame_pointer());
        // Only a generator can be entered in the middle of a call's arguments.
        let is_first = index == Some(0) && !values.activations[depth].function.has_flag(sys::ZEND_ACC_GENERATOR);
        let outer_call = if is_first { values.int(0) } else { values.pending_frame() };
        values.store(Width::Word, call, frame::PREVIOUS, Heap::NEW, outer_call);
        values.store(Width::Word, base, frame::CALL, Heap::SLOT, call);
    }
}

/// Takes the innermost pending call, which exists, off the frame's list.
pub fn unlink_call(values: &mut Values) -> Value {
    let (base, call) = (values.frame_pointer(), values.pending_frame());
    let previous = values.load(Width::Word, call, frame::PREVIOUS, Heap::SLOT);
    values.store(Width::Word, base, frame::CALL, Heap::SLOT, previous);
    call
}

/// The interpreter takes a pending call's function to have its run-time cache. One that was looked up does.
pub fn ready_callee(values: &mut Values, kind: CallKind) {
    if let CallKind::Direct { known: Some(function), .. } = kind
        && function.code().is_some()
    {
        values.run_time_cache_of(function);
    }
}

fn take_for_frame(values: &mut Values, position: Position, owns: bool) -> Val {
    let val = values.state.get(position).val().expect("a call that does not exist has its values in registers");
    values.materialize(val);
    let val = if owns { values.own(val) } else { values.refreshed(val) };
    values.state.set(position, Local::InFrame(val.ty));
    val
}

/// Pushes a call's frame, with its function, `$this` and arguments, but does not link it.
pub fn push_call(values: &mut Values, depth: usize, index: CallIndex) -> Value {
    let PendingCall { kind, arg_count, ref args, .. } = *values.state.frames[depth].call(index);
    let at = |key| Position::Frame(depth, key);
    let args: Vec<_> =
        (0..args.len()).map(|number| take_for_frame(values, at(Key::Arg(index.unwrap_or(0), number)), true)).collect();
    let callee = take_for_frame(values, at(Key::Callee(index)), true);
    let this = take_for_frame(values, at(Key::This(index)), kind.releases_this());
    let (callee, this) = (values.payload(callee), values.payload(this));

    let call = if let CallKind::Direct { known, info } = kind {
        let callee = known.map_or(callee, |function| values.address(Symbol::Function(function)));
        let size = known.map_or(callee, |function| values.int(function.frame_size(arg_count)));
        let header = values.int(i64::from(arg_count) << u32::BITS | i64::from(info));
        let opline = values.current().opline().for_fatal_errors();
        let opline = values.address(opline);
        let call = values.emit(Op::PushFrame, &[size, header, opline]);
        values.store(Width::Word, call, frame::FUNCTION, Heap::NEW, callee);
        values.store(Width::Word, call, frame::THIS, Heap::NEW, this);
        call
    } else {
        let count = values.int(arg_count);
        call_helper(values, Call::PushClosureCall { closure: callee, count })
    };
    for (number, arg) in (0..).zip(args) {
        values.store_zval(new_slot(call, number), arg, Types::SLOT);
    }
    values.state.frame_at(depth).call_mut(index).exists = true;
    call
}

/// Makes the frame of an inlined call, whose caller's is the innermost, and makes it current.
fn create_frame(values: &mut Values, depth: usize) {
    flush_frame(values, depth - 1);
    let (frame, mut slots) = (&values.state.frames[depth], Vec::new());
    let variables = (0..frame.variables.len() as u32).map(|index| (index, Key::Variable(index)));
    let extra = frame.extra_arguments(values.activations[depth].function).map(|temp| (temp.0.0, Key::Temp(temp)));
    for (index, key) in variables.chain(extra) {
        let position = Position::Frame(depth, key);
        let val = take_for_frame(values, position, true);
        values.state.set(position, Local::Cached(val));
        slots.push((index, val));
    }
    let call = push_call(values, depth, None);
    let cache = match values.state.frames[depth].header.kind {
        CallKind::Direct { known: Some(function), .. } => values.run_time_cache_of(function),
        _ => {
            let function = values.load(Width::Word, call, frame::FUNCTION, Heap::VOLATILE);
            values.load(Width::Word, function, layout::function::RUN_TIME_CACHE, Heap::NONE)
        }
    };
    let [callers_opline, own_opline] = [depth - 1, depth].map(|depth| values.activations[depth].opline());
    values.save_opline(callers_opline.symbol());
    let fields = [
        (frame::RUN_TIME_CACHE, cache),
        (frame::RETURN_VALUE, values.result_address(depth - 1)),
        (frame::PREVIOUS, values.frame_pointer()),
        (frame::CALL, values.int(0)),
        (frame::OPLINE, values.address(own_opline.for_fatal_errors())),
    ];
    fields.into_iter().for_each(|(offset, value)| values.store(Width::Word, call, offset, Heap::NEW, value));
    slots.into_iter().for_each(|(index, val)| values.store_zval(new_slot(call, index), val, Types::SLOT));
    values.emit(Op::SetFrame, &[call]);
}

/// Takes frames and pending calls back into registers, until only that many exist. None of them is opaque.
pub fn lower_stack(values: &mut Values, height: usize) {
    let surplus = values.state.stack().skip(height).filter(|it| it.2.exists);
    for (depth, index) in surplus.map(|(depth, index, _)| (depth, index)).collect::<Vec<_>>().into_iter().rev() {
        if index.is_some() {
            let call = unlink_call(values);
            take_back_call(values, depth, index, call);
            values.emit(Op::PopFrame, &[call]);
            continue;
        }
        for (key, _) in values.state.frames[depth].locals().filter(|it| it.0.is_slot()).collect::<Vec<_>>() {
            let val = values.peek(Position::Frame(depth, key));
            values.state.set(Position::Frame(depth, key), Local::Dirty(val));
        }
        let (base, caller) = (values.frame_pointer(), values.frame_field(frame::PREVIOUS));
        take_back_call(values, depth, None, base);
        values.emit(Op::PopFrame, &[base]);
        values.emit(Op::SetFrame, &[caller]);
    }
}

fn take_back_call(values: &mut Values, depth: usize, index: CallIndex, base: Value) {
    let mut call = values.state.frames[depth].call(index).clone();
    for (number, arg) in (0..).zip(&mut call.args) {
        let place = Place { heap: Heap::VOLATILE, ..new_slot(base, number) };
        *arg = Local::Dirty(values.load_zval(place, arg.ty(), Hold::Owned));
    }
    let function = match call.kind {
        CallKind::Direct { known: Some(function), .. } => values.address(Symbol::Function(function)),
        _ => values.load(Width::Word, base, frame::FUNCTION, Heap::VOLATILE),
    };
    let (callee, this) = if let CallKind::Direct { .. } = call.kind {
        let payload = match call.this.ty() {
            Type { set: Types::WORD, class: Some(class), exact: true, .. } => values.address(Symbol::Class(class)),
            _ => values.load(Width::Word, base, frame::THIS, Heap::VOLATILE),
        };
        // A call that holds no count of its `$this` has its caller's.
        let caller = if index.is_some() { depth } else { depth - 1 };
        let hold = if call.kind.releases_this() { Hold::Owned } else { Hold::Lent(caller, Lender::This) };
        (values.typed(Types::WORD, function), values.typed(call.this.ty(), payload).held(hold))
    } else {
        let (closure, nothing) = (values.with_constant(IntOp::Sub, function, layout::closure::FUNCTION), values.int(0));
        (values.typed(call.callee.ty(), closure), values.typed(Types::WORD, nothing))
    };
    *values.state.frame_at(depth).call_mut(index) =
        PendingCall { callee: Local::Dirty(callee), this: Local::Dirty(this), exists: false, ..call };
}

/// After `sync`: forgets what registers hold, keeping what is known of types.
pub fn forget_registers(values: &mut Values) {
    let needs_register = |val: Val| match val.repr {
        Repr::Plain { payload, tag } => [payload, tag].iter().any(|&word| !values.graph.op(word).is_blockless()),
        _ => true,
    };
    let cached: Vec<_> = values.state.locals(0).filter(|(_, local)| local.val().is_some_and(needs_register)).collect();
    for (position, local) in cached {
        values.state.set(position, Local::InFrame(local.ty()));
    }
}
