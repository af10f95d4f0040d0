//! Returning, from an inlined call or from the region's own frame.

use crate::ffi::{Operand, Slot, engine, layout};
use crate::jit::Tier;
use crate::jit::compiler::region::boxing::Place;
use crate::jit::compiler::region::state::{CallKind, Key, Part, Temp};
use crate::jit::compiler::region::value::{Hold, Lender, Local, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Heap, Op, Reason, Survivor, Width};
use crate::jit::profile::Port;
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
        if !is_inlined {
            self.return_to_caller(val);
        } else if self.units[self.state.depth() - 1].op().result().is_used() {
            let result = self.take_for_good(val);
            self.return_inlined(Some(result));
        } else {
            self.drop_unwanted_result()?;
            self.return_inlined(None);
        }
        Some(())
    }

    /// The temporary that is returned, if releasing it could run other code.
    fn temporary_with_destructor(&mut self) -> Option<(Temp, Val)> {
        let (Operand::Tmp(slot) | Operand::Var(slot)) = self.op().op1() else { return None };
        let temp = Temp(slot, Part::Zval);
        let val = self.peek(self.here(Key::Temp(temp)));
        (val.is_owned() && self.may_run_code(val)).then_some((temp, val))
    }

    /// `f();`, where `f` is inlined. A temporary dies while the callee is still current; a variable dies in its turn.
    fn drop_unwanted_result(&mut self) -> Option<()> {
        let Some((temp, _)) = self.temporary_with_destructor() else {
            self.consume(Port::Op1);
            return Some(());
        };
        self.may_exit().then_some(())?;
        self.consume(Port::Op1);
        // After a destructor the interpreter runs this opline, which must find nothing left to release.
        let null = self.bare(Types::NULL);
        self.set_temp(temp, null);
        self.collect_garbage(self.unit().index);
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

    fn return_inlined(&mut self, result: Option<Val>) {
        // While it is in the frame, it gets a count like any other copy if its lender goes.
        let holder = Temp(Slot(self.unit().function.variable_count()), Part::Zval);
        self.state.frame_mut().temps.clear();
        result.into_iter().for_each(|result| self.set_temp(holder, result));

        for index in 0..self.unit().function.variable_count() {
            if self.state.frame().get(Key::Variable(index)).val().is_some_and(Val::may_be_counted) {
                self.bequeath(index);
                let nothing = self.bare(Types::UNDEF);
                self.set_variable(index, nothing);
            }
        }
        let header = &self.state.frame().header;
        let keeper = if matches!(header.kind, CallKind::Closure { .. }) { header.callee } else { header.this };
        let keeper = keeper.val().expect("the frame does not exist");
        self.recall_loans(Lender::This, keeper.hold);
        self.discard(keeper, Survivor::Root);

        let result = result.map(|_| self.remove_temp(holder));
        self.state.frames.pop();
        let path = self.suspend().expect("the path was not ended");
        self.unit_mut().returns.push((path, result));
    }

    /// Moves a variable's count to the last variable that borrows from it, where the value's life ends.
    fn bequeath(&mut self, index: u32) {
        let (depth, frame) = (self.state.depth(), self.state.frame());
        let value_of = |index| frame.get(Key::Variable(index)).dirty();
        let borrowed = |later| value_of(later).filter(|val| val.hold == Hold::Lent(depth, Lender::Variable(index)));
        let heir = (index + 1..frame.variables.len() as u32).rev().find_map(|later| Some((later, borrowed(later)?)));
        if let Some((val, (heir, copy))) = value_of(index).filter(|val| val.is_owned()).zip(heir) {
            let loan = Hold::Lent(depth, Lender::Variable(heir));
            self.state.set(self.here(Key::Variable(heir)), Local::Dirty(copy.held(Hold::Owned)));
            self.state.set(self.here(Key::Variable(index)), Local::Dirty(val.held(loan)));
        }
    }

    /// Whether only the handler could drop the result exactly, should the caller not want it: a variable must die in
    /// its turn, and a temporary's destructor sees the parameters.
    fn is_hard_to_drop(&mut self, val: Val) -> bool {
        let parameters = &self.state.frame().variables[..self.unit().function.callable().parameter_count() as usize];
        let lacks_parameter = parameters.iter().any(|local| local.dirty().is_some());
        match self.temporary_with_destructor() {
            Some((_, operand)) => lacks_parameter || operand.set() == Types::REFERENCE,
            None => self.variable_operand().is_some() && self.unallocated(val).is_some() && self.may_run_code(val),
        }
    }

    fn return_to_caller(&mut self, val: Val) {
        let destination = self.frame_field(layout::frame::RETURN_VALUE);
        let is_unwanted = self.is_zero(destination);
        if self.is_hard_to_drop(val) {
            self.expect(!is_unwanted, Reason::Destructor);
        }
        let val = self.take_for_good(val);
        self.payload(val);
        let deliver = |builder: &mut Self| {
            let val = builder.own(val);
            builder.store_zval(Place { base: destination, offset: 0, heap: Heap::NONE }, val, Types::SLOT);
            destination
        };
        let may_throw = val.is_owned() && val.set().intersects(Types::CONTAINER);
        self.choose(&[&|_| !is_unwanted], deliver, val.is_owned(), |builder| {
            if may_throw {
                builder.save_opline();
            }
            if val.is_owned() {
                builder.release_in_place(val, Survivor::Ignore);
            }
            destination
        });

        let counted = self.state.frame().variables.iter().filter(|local| local.ty().set.intersects(Types::COUNTED));
        let is_plain = self.state.garbage.is_empty() && self.state.fresh.is_empty();
        if self.plan.tier == Tier::Quick && is_plain && counted.count() > 2 {
            self.state.frame_mut().temps.clear();
            let path = self.suspend().expect("the path was not ended");
            return self.unit_mut().returns.push((path, None));
        }
        self.leave_frame(may_throw);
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
        // What an unallocated value holds may outlive the variable that lent it.
        self.own_where(|val| val.set().intersects(Types::CONTAINER) && val.hold.may_end_with_frame());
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
