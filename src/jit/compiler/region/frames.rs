//! Bringing the VM's frames into line with the state, and taking them back into registers.

use super::Builder;
use super::boxing::Place;
use super::state::{Call, CallIndex, CallKind, Key, Part, Position, Temp};
use super::value::{Hold, Lender, Local, Repr, Type, Val};
use crate::ffi::layout::{self, frame};
use crate::ffi::{Callable, Operand, RequestPointer, Slot, sys};
use crate::jit::ir::{Heap, Helper, IntOp, Op, Value, Width};
use crate::jit::types::Types;

/// A slot of a frame that nothing has read yet.
fn unread_slot(frame: Value, index: u32) -> Place {
    Place { base: frame, offset: Slot(index).frame_offset() as i32, heap: Heap::NONE }
}

impl Builder<'_> {
    pub fn here(&self, key: Key) -> Position {
        Position::Frame(self.state.depth(), key)
    }

    /// In the innermost frame that exists.
    pub fn slot_place(&mut self, slot: Slot) -> Place {
        Place { base: self.frame_pointer(), offset: slot.frame_offset() as i32, heap: Heap::SLOT }
    }

    /// The value of a variable or temporary, loading it if only the innermost existing frame has it.
    pub fn peek(&mut self, position: Position) -> Val {
        let local = self.state.get(position);
        if let Some(val) = local.val() {
            return val;
        }
        let base = self.frame_pointer();
        let val = match position {
            Position::Frame(_, Key::Variable(index) | Key::Temp(Temp(Slot(index), Part::Zval))) => {
                let place = self.slot_place(Slot(index));
                self.load_zval(place, local.ty(), Hold::Owned)
            }
            Position::Frame(_, Key::Temp(temp @ Temp(_, Part::Position))) => {
                let position = self.load(Width::Bits32, base, temp.offset(), Heap::SLOT);
                self.typed(Types::INT, position)
            }
            Position::Frame(_, Key::Temp(temp)) => {
                let string = self.load(Width::Word, base, temp.offset(), Heap::SLOT.with_tags());
                self.string(string)
            }
            _ => unreachable!("a call's values are loaded when it is taken back"),
        };
        self.state.set(position, Local::Cached(val));
        val
    }

    /// Writes a variable or temporary to the innermost existing frame, if that lacks it.
    pub fn flush(&mut self, position: Position) {
        let Some(val) = self.state.get(position).dirty() else { return };
        self.payload(val);
        let (val, base) = (self.own(val), self.frame_pointer());
        match position {
            Position::Frame(_, Key::Variable(index) | Key::Temp(Temp(Slot(index), Part::Zval))) => {
                let place = self.slot_place(Slot(index));
                self.store_zval(place, val, Types::SLOT);
            }
            Position::Frame(_, Key::Temp(temp)) => {
                let (width, heap) = if temp.1 == Part::Position {
                    (Width::Bits32, Heap::SLOT)
                } else {
                    (Width::Word, Heap::SLOT.with_tags())
                };
                let payload = self.payload(val);
                self.store(width, base, temp.offset(), heap, payload);
            }
            _ => unreachable!("a call's values are written when it is pushed"),
        }
        self.state.set(position, Local::Cached(val));
    }

    fn flush_frame(&mut self, depth: usize) {
        let is_dirty_slot =
            |&(key, local): &(Key, Local)| matches!(key, Key::Variable(_) | Key::Temp(_)) && local.dirty().is_some();
        for (key, _) in self.state.frames[depth].locals().filter(is_dirty_slot).collect::<Vec<_>>() {
            self.flush(Position::Frame(depth, key));
        }
    }

    /// Gives the VM everything.
    pub fn sync(&mut self) {
        self.sync_below(self.state.stack().count());
    }

    /// Likewise, but for the innermost pending calls from this height on.
    pub fn sync_below(&mut self, height: usize) {
        // Oldest first, so that objects mostly get the ids that they would have had.
        self.allocate_all();
        self.raise_stack(height);
        self.flush_frame(self.state.depth());
    }

    /// Makes that many frames and pending calls exist.
    pub fn raise_stack(&mut self, height: usize) {
        let missing: Vec<_> =
            self.state.stack().take(height).filter(|it| !it.2.exists).map(|(depth, index, _)| (depth, index)).collect();
        for (depth, index) in missing {
            if index.is_some() {
                self.ready_callee(self.state.frames[depth].call(index).kind);
                let call = self.push_call(depth, index);
                let (base, pending) = (self.frame_pointer(), self.pending_call_below(depth, index));
                self.store(Width::Word, call, frame::PREVIOUS, Heap::NONE, pending);
                self.store(Width::Word, base, frame::CALL, Heap::SLOT, call);
            } else {
                self.create_frame(depth);
            }
        }
    }

    /// The innermost pending call that exists.
    pub fn pending_call(&mut self) -> Value {
        let base = self.frame_pointer();
        self.load(Width::Word, base, frame::CALL, Heap::SLOT)
    }

    fn pending_call_below(&mut self, depth: usize, index: CallIndex) -> Value {
        // Only a generator can be entered in the middle of a call's arguments.
        let has_none = index == Some(0) && !self.units[depth].function.has_flag(sys::ZEND_ACC_GENERATOR);
        if has_none { self.int(0) } else { self.pending_call() }
    }

    /// Takes the innermost pending call, which exists, off the frame's list.
    pub fn unlink_call(&mut self) -> Value {
        let (base, call) = (self.frame_pointer(), self.pending_call());
        let previous = self.load(Width::Word, call, frame::PREVIOUS, Heap::SLOT);
        self.store(Width::Word, base, frame::CALL, Heap::SLOT, previous);
        call
    }

    /// Sets it up first if this request has not.
    pub fn run_time_cache_of(&mut self, function: Callable) -> Value {
        let address = self.address(function.address());
        match function.run_time_cache() {
            RequestPointer::InPlace => {
                self.emit(Op::Cached(Helper::RunTimeCache, layout::function::RUN_TIME_CACHE), &[address, address])
            }
            RequestPointer::InTable(offset) => {
                let table = self.request_table();
                self.emit(Op::Cached(Helper::RunTimeCache, offset), &[table, address])
            }
        }
    }

    /// The interpreter takes a pending call's function to have its run-time cache. One that was looked up does.
    pub fn ready_callee(&mut self, kind: CallKind) {
        if let CallKind::Direct { known: Some(function), .. } = kind
            && function.code().is_some()
        {
            self.run_time_cache_of(function);
        }
    }

    pub fn request_table(&mut self) -> Value {
        let base = self.address(crate::jit::jit().map_base);
        self.load(Width::Word, base, 0, Heap::TABLES)
    }

    fn take_for_frame(&mut self, position: Position, owns: bool) -> Val {
        let val = self.state.get(position).val().expect("a call that does not exist has its values in registers");
        self.payload(val);
        let val = if owns { self.own(val) } else { self.refreshed(val) };
        self.state.set(position, Local::InFrame(val.ty));
        val
    }

    /// Pushes a call's frame, with its function, `$this` and arguments, but does not link it.
    pub fn push_call(&mut self, depth: usize, index: CallIndex) -> Value {
        let Call { kind, arg_count, ref args, .. } = *self.state.frames[depth].call(index);
        let at = |key| Position::Frame(depth, key);
        let args: Vec<_> =
            (0..args.len()).map(|number| self.take_for_frame(at(Key::Arg(index.unwrap_or(0), number)), true)).collect();
        let callee = self.take_for_frame(at(Key::Callee(index)), true);
        let releases_this = matches!(kind, CallKind::Direct { info, .. } if info & sys::ZEND_CALL_RELEASE_THIS != 0);
        let this = self.take_for_frame(at(Key::This(index)), releases_this);
        let (callee, this, count) = (self.payload(callee), self.payload(this), self.int(arg_count));

        let call = if let CallKind::Direct { known, info } = kind {
            let callee = known.map_or(callee, |function| self.address(function.address()));
            let size = known.map_or(callee, |function| self.int(function.frame_size(arg_count)));
            let header = self.int(i64::from(arg_count) << u32::BITS | i64::from(info));
            let opline = self.address(self.op().address_for_fatal_errors());
            let call = self.emit(Op::PushFrame, &[size, header, opline]);
            self.store(Width::Word, call, frame::FUNCTION, Heap::NONE, callee);
            self.store(Width::Word, call, frame::THIS, Heap::NONE, this);
            call
        } else {
            self.allocating(Helper::PushClosureCall, &[callee, count])
        };
        for (number, arg) in (0..).zip(args) {
            self.store_zval(unread_slot(call, number), arg, Types::SLOT);
        }
        self.state.frame_at(depth).call_mut(index).exists = true;
        call
    }

    /// Where the opline that the unit at `depth` is at wants a call's result.
    pub fn result_address(&mut self, depth: usize) -> Value {
        match self.units[depth].op().result() {
            Operand::Unused(_) => self.int(0),
            result => {
                let base = self.frame_pointer();
                self.compute(IntOp::Add, base, result.slot().map_or(0, Slot::frame_offset))
            }
        }
    }

    /// Makes a pushed call of a known function the current frame. Its caller is the unit at `caller`.
    fn enter_frame(&mut self, caller: usize, call: Value, kind: CallKind, variables: impl Iterator<Item = (u32, Val)>) {
        let cache = match kind {
            CallKind::Direct { known: Some(function), .. } => self.run_time_cache_of(function),
            _ => {
                let function = self.load(Width::Word, call, frame::FUNCTION, Heap::VOLATILE);
                self.load(Width::Word, function, layout::function::RUN_TIME_CACHE, Heap::NONE)
            }
        };
        self.save_opline_at(self.units[caller].op().address());
        let fields = [
            (frame::RUN_TIME_CACHE, cache),
            (frame::RETURN_VALUE, self.result_address(caller)),
            (frame::PREVIOUS, self.frame_pointer()),
            (frame::CALL, self.int(0)),
            (frame::OPLINE, self.address(self.units[caller + 1].op().address_for_fatal_errors())),
        ];
        fields.into_iter().for_each(|(offset, value)| self.store(Width::Word, call, offset, Heap::NONE, value));
        variables.for_each(|(index, val)| self.store_zval(unread_slot(call, index), val, Types::SLOT));
        self.emit(Op::SetFrame, &[call]);
    }

    fn create_frame(&mut self, depth: usize) {
        self.flush_frame(depth - 1);
        let variables: Vec<_> = (0..self.state.frames[depth].variables.len() as u32)
            .map(|index| {
                let position = Position::Frame(depth, Key::Variable(index));
                let val = self.take_for_frame(position, true);
                self.state.set(position, Local::Cached(val));
                (index, val)
            })
            .collect();
        let call = self.push_call(depth, None);
        self.enter_frame(depth - 1, call, self.state.frames[depth].header.kind, variables.into_iter());
    }

    /// Takes frames and pending calls back into registers, until only that many exist. None of them is opaque.
    pub fn lower_stack(&mut self, height: usize) {
        let surplus: Vec<_> =
            self.state.stack().skip(height).filter(|it| it.2.exists).map(|(depth, index, _)| (depth, index)).collect();
        for (depth, index) in surplus.into_iter().rev() {
            if index.is_some() {
                let call = self.unlink_call();
                self.take_back_call(depth, index, call);
                self.emit(Op::PopFrame, &[call]);
                continue;
            }
            let slots = self.state.frames[depth].locals().filter(|it| matches!(it.0, Key::Variable(_) | Key::Temp(_)));
            for (key, _) in slots.collect::<Vec<_>>() {
                let val = self.peek(Position::Frame(depth, key));
                self.state.set(Position::Frame(depth, key), Local::Dirty(val));
            }
            let (base, caller) = (self.frame_pointer(), self.frame_field(frame::PREVIOUS));
            self.take_back_call(depth, None, base);
            self.emit(Op::PopFrame, &[base]);
            self.emit(Op::SetFrame, &[caller]);
        }
    }

    fn take_back_call(&mut self, depth: usize, index: CallIndex, base: Value) {
        let mut call = self.state.frames[depth].call(index).clone();
        for (number, arg) in (0..).zip(&mut call.args) {
            *arg = Local::Dirty(self.load_zval(
                Place { heap: Heap::VOLATILE, ..unread_slot(base, number) },
                arg.ty(),
                Hold::Owned,
            ));
        }
        let function = match call.kind {
            CallKind::Direct { known: Some(function), .. } => self.address(function.address()),
            _ => self.load(Width::Word, base, frame::FUNCTION, Heap::VOLATILE),
        };
        let (callee, this) = if let CallKind::Direct { info, .. } = call.kind {
            let payload = match call.this.ty() {
                Type { set: Types::WORD, class: Some(class), exact: true, .. } => self.address(class.address()),
                _ => self.load(Width::Word, base, frame::THIS, Heap::VOLATILE),
            };
            let this = self.typed(call.this.ty(), payload);
            let lender = if index.is_some() { depth } else { depth - 1 };
            (
                self.typed(Types::WORD, function),
                if info & sys::ZEND_CALL_RELEASE_THIS == 0 {
                    this.held(Hold::Lent(lender, Lender::This))
                } else {
                    this
                },
            )
        } else {
            let (closure, nothing) = (self.compute(IntOp::Sub, function, layout::closure::FUNCTION), self.int(0));
            (self.typed(call.callee.ty(), closure), self.typed(Types::WORD, nothing))
        };
        *self.state.frame_at(depth).call_mut(index) =
            Call { callee: Local::Dirty(callee), this: Local::Dirty(this), exists: false, ..call };
    }

    /// After `sync`: forgets what registers hold, keeping what is known of types.
    pub fn forget_registers(&mut self) {
        let is_constant = |val: Val| matches!(val.repr, Repr::Plain { payload, tag } if self.graph.op(payload).is_blockless() && self.graph.op(tag).is_blockless());
        let cached: Vec<_> =
            self.state.locals(0).filter(|(_, local)| local.val().is_some_and(|val| !is_constant(val))).collect();
        for (position, local) in cached {
            self.state.set(position, Local::InFrame(local.ty()));
        }
    }

    /// After `sync` and other code: forgets the variables that such code can reach by name, and that any array has no
    /// copies, since a handler may have copied its operand and a backtrace the arguments.
    pub fn forget_exposed_variables(&mut self) {
        let unique: Vec<_> = self.state.locals(0).filter(|(_, local)| local.ty().unique).collect();
        for (position, _) in unique {
            self.state.get_mut(position).ty_mut().unique = false;
        }
        // No function that has such variables is inlined.
        if self.units[0].flow.facts.has_dynamic_locals() {
            self.state.frame_at(0).variables.fill(Local::InFrame(Types::VARIABLE.into()));
        }
    }
}
