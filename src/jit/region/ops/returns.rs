//! Returning, from an inlined call or from the region's own frame.

use crate::ffi::{Operand, Slot, engine, layout};
use crate::jit::Tier;
use crate::jit::ir::{Heap, Op, Survivor, Width};
use crate::jit::profile::Port;
use crate::jit::region::boxing::Place;
use crate::jit::region::state::{CallKind, Key, Part, Temp};
use crate::jit::region::value::{Hold, Lender, Local, Val};
use crate::jit::region::{Builder, Lowered};
use crate::jit::types::Types;

impl Builder<'_> {
    pub fn return_value(&mut self) -> Lowered {
        (self.unit().function.function_name().is_some() && !engine::calls_are_watched()).then_some(())?;
        let is_inlined = self.state.depth() != 0;
        if is_inlined {
            self.lower_stack(self.state.stack().count() - 1);
        }
        let input = self.input(Port::Op1);
        let val = if is_inlined { self.demand_loosely(input, Types::ANY)? } else { self.demand(input, Types::ANY)? };
        let val = self.take_for_good(val);
        if is_inlined {
            self.return_inlined(val)
        } else {
            self.return_to_caller(val)
        }
        Some(())
    }

    /// A variable's value moves out where the cycle collector need not hear of that.
    fn take_for_good(&mut self, val: Val) -> Val {
        let is_acyclic = val.set() == Types::STRING || self.unallocated(val).is_some();
        let Operand::Cv(slot) = self.op().op1() else { return self.take(Port::Op1, val) };
        let home = self.here(Key::Variable(slot.0));
        let own = self.peek(home);
        if !is_acyclic || own.set() == Types::REFERENCE || !own.is_owned() {
            return self.take(Port::Op1, val);
        }
        self.recall_loans(Lender::Variable(slot.0), Hold::Owned);
        let null = self.bare(Types::NULL);
        self.state.set(home, Local::Dirty(null));
        own
    }

    fn return_inlined(&mut self, val: Val) {
        let depth = self.state.depth();
        let is_wanted = self.units[depth - 1].op().result().is_used();
        // While it is in the frame, it gets a count like any other copy if its lender goes.
        let holder = Temp(Slot(self.unit().function.variable_count()), Part::Zval);
        self.state.frame_mut().temps.clear();
        if is_wanted {
            self.set_temp(holder, val)
        } else {
            self.discard(val, Survivor::Ignore)
        }

        // Borrowed ones go first, so that none gets a count only to lose it.
        for goes_now in [|val: Val| !val.is_owned(), |_| true] {
            for index in 0..self.unit().function.variable_count() {
                let home = self.here(Key::Variable(index));
                if self.state.get(home).val().is_some_and(|val| val.may_be_counted() && goes_now(val)) {
                    let nothing = self.bare(Types::UNDEF);
                    self.set_variable(index, nothing);
                }
            }
        }
        let header = &self.state.frame().header;
        let keeper = if matches!(header.kind, CallKind::Closure { .. }) { header.callee } else { header.this };
        let keeper = keeper.val().expect("the frame does not exist");
        self.recall_loans(Lender::This, keeper.hold);
        self.discard(keeper, Survivor::Root);

        let result = is_wanted.then(|| self.remove_temp(holder));
        self.state.frames.pop();
        let path = self.suspend().expect("the path was not ended");
        self.unit_mut().returns.push((path, result));
    }

    fn return_to_caller(&mut self, val: Val) {
        self.payload(val);
        let val = self.own(val);
        let destination = self.frame_field(layout::frame::RETURN_VALUE);
        let is_unwanted = self.is_zero(destination);
        let deliver = |builder: &mut Self| {
            builder.store_zval(Place { base: destination, offset: 0, heap: Heap::NONE }, val, Types::SLOT);
            destination
        };
        self.choose(&[&|_| !is_unwanted], deliver, val.may_be_counted(), |builder| {
            if val.set().intersects(Types::CONTAINER) {
                builder.save_opline();
            }
            builder.release_in_place(val, Survivor::Ignore);
            destination
        });

        let counted = self.state.frame().variables.iter().filter(|local| local.ty().set.intersects(Types::COUNTED));
        let is_plain = self.state.garbage.is_empty() && self.state.fresh.is_empty();
        if self.plan.tier == Tier::Quick && is_plain && counted.count() > 2 {
            self.state.frame_mut().temps.clear();
            let path = self.suspend().expect("the path was not ended");
            return self.unit_mut().returns.push((path, None));
        }
        self.leave_frame(val.set().intersects(Types::CONTAINER));
    }

    /// Ends the returns that share the release of their variables.
    pub fn finish_returns(&mut self) {
        let paths: Vec<_> = self.unit_mut().returns.drain(..).map(|it| it.0).collect();
        if !paths.is_empty() {
            let path = self.merge(paths);
            self.resume(path);
            self.leave_frame(true);
        }
    }

    fn leave_frame(&mut self, may_have_thrown: bool) {
        let variables = 0..self.unit().function.variable_count();
        let may_run_code = !self.state.garbage.is_empty()
            || self.state.frame().variables.iter().any(|local| local.ty().set.intersects(Types::CONTAINER));
        if may_run_code {
            let (globals, caller) = (self.globals(), self.frame_field(layout::frame::PREVIOUS));
            self.store(Width::Word, globals, layout::globals::CURRENT_FRAME, Heap::VOLATILE, caller);
        }
        let mut has_called = false;
        for index in variables.map(Some).chain([None]) {
            self.drop_fresh_garbage();
            for (val, survivor) in std::mem::take(&mut self.state.garbage) {
                self.release_in_place(val, survivor);
                has_called = true;
            }
            let Some(index) = index else { break };
            let home = self.here(Key::Variable(index));
            match self.state.get(home) {
                local if !local.ty().set.intersects(Types::COUNTED) => continue,
                local @ (Local::InFrame(_) | Local::Cached(_))
                    if self.plan.tier == Tier::Quick || local.ty().set.contains(Types::REFERENCE) =>
                {
                    has_called = true;
                    self.emit(Op::ReleaseVariable(Slot(index).frame_offset() as i32), &[]);
                    continue;
                }
                // Reading it again is cheaper than keeping it across a call.
                Local::Cached(val) if has_called => self.state.set(home, Local::InFrame(val.ty)),
                _ => {}
            }
            let val = self.peek(home);
            self.discard(val, Survivor::Root);
            self.state.set(home, Local::InFrame(Types::UNDEF.into()));
        }
        self.graph.terminate(self.block, Op::Return(may_run_code || may_have_thrown), &[], &[]);
        self.suspend();
    }
}
