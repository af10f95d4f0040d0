//! Reference counts. A copy borrows its value, and takes a count only when its lender could let go.

use super::Builder;
use super::state::{Key, Position};
use super::value::{Hold, Lender, Local, Val};
use crate::jit::ir::{Op, Reason, Survivor};
use crate::jit::types::Types;

impl Builder<'_> {
    pub fn own(&mut self, val: Val) -> Val {
        let val = self.refreshed(val);
        if val.is_owned() || !val.may_be_counted() {
            return val;
        }
        match val.fresh().and_then(|id| self.state.fresh_index(id)) {
            Some(index) => self.state.fresh[index].owners += 1,
            None => {
                let args = [self.payload(val), self.tag(val)];
                self.emit(Op::AddRef, &args);
            }
        }
        val.held(Hold::Owned)
    }

    pub fn own_at(&mut self, position: Position) {
        if let Some(val) = self.state.get(position).dirty() {
            let owned = self.own(val);
            self.state.set(position, Local::Dirty(owned));
        }
    }

    pub fn own_where(&mut self, test: impl Fn(Val) -> bool) {
        for (position, _) in self.state.dirty_where(test) {
            self.own_at(position);
        }
    }

    /// Call before anything that could free or change a value of these types that only the heap holds.
    pub fn own_heap_borrows(&mut self, types: Types) {
        self.own_where(|val| val.hold == Hold::Heap && val.set().intersects(types));
    }

    /// The lender is about to lose its value, which it held like this.
    pub fn recall_loans(&mut self, lender: Lender, hold: Hold) {
        let loan = Hold::Lent(self.state.depth(), lender);
        for (position, val) in self.state.dirty_where(|val| val.hold == loan) {
            let val = if hold == Hold::Owned { self.own(val) } else { val.held(hold) };
            self.state.set(position, Local::Dirty(val));
        }
    }

    /// A copy of a variable's value.
    pub fn lend(&mut self, variable: u32) -> Val {
        let position = self.here(Key::Variable(variable));
        let val = self.peek(position);
        if val.ty.unique {
            self.state.get_mut(position).ty_mut().unique = false;
        }
        val.held(if val.hold == Hold::Lasting {
            Hold::Lasting
        } else {
            Hold::Lent(self.state.depth(), Lender::Variable(variable))
        })
    }

    /// Gives up the value when the current opline is done. Call in the order in which the engine releases.
    pub fn discard(&mut self, val: Val, survivor: Survivor) {
        // The engine's copy would keep a borrowed value alive while the earlier garbage is destroyed.
        let follows_destructor = || self.state.garbage.iter().any(|&(earlier, _)| self.may_run_code(earlier));
        if val.is_owned() || self.may_lose_lender(val) && follows_destructor() {
            let val = self.own(val);
            self.state.garbage.push((val, survivor));
        }
    }

    /// Whether other code could take away what keeps this borrowed value alive, and notice that.
    fn may_lose_lender(&self, val: Val) -> bool {
        let is_exposed = match val.hold {
            Hold::Heap => true,
            Hold::Lent(0, Lender::Variable(_)) => self.units[0].flow.facts.has_dynamic_locals(),
            _ => false,
        };
        is_exposed && val.set().intersects(Types::CONTAINER)
    }

    /// Whether giving up the last count of the value could run a destructor, or clear a weak reference.
    pub fn may_run_code(&self, val: Val) -> bool {
        match self.unallocated(val) {
            Some(index) => self.state.fresh[index].values().any(|field| self.may_run_code(field)),
            None => val.set().intersects(Types::CONTAINER),
        }
    }

    /// Takes what is unallocated out of the garbage, leaving what it alone owned.
    pub fn drop_fresh_garbage(&mut self) {
        let mut index = 0;
        while let Some(&(val, _)) = self.state.garbage.get(index) {
            let val = self.refreshed(val);
            let Some(id) = val.fresh() else {
                self.state.garbage[index].0 = val;
                index += 1;
                continue;
            };
            self.own_where(|val| val.hold == Hold::Heap && val.fresh().is_some());
            let at = self.state.fresh_index(id).expect("an owned value is alive");
            self.state.fresh[at].owners -= 1;
            let fields = if self.state.fresh[at].owners == 0 { self.state.fresh.remove(at).fields } else { Vec::new() };
            let later = self.state.garbage.split_off(index + 1);
            self.state.garbage.pop();
            fields.into_iter().filter_map(Local::val).for_each(|field| self.discard(field, Survivor::Root));
            self.state.garbage.extend(later);
        }
    }

    /// Releases the garbage. The interpreter would go on at `resume`, should one of them have a destructor.
    pub fn collect_garbage(&mut self, resume: u32) {
        if self.state.garbage.is_empty() {
            return;
        }
        self.drop_fresh_garbage();
        let types = self.state.garbage.iter().fold(Types::empty(), |all, (val, _)| all | val.set());
        let frees_others = types.intersects(Types::CONTAINER);
        self.own_heap_borrows(if frees_others { Types::COUNTED } else { types & Types::STRING });

        let in_place = frees_others && !self.may_exit();
        if in_place {
            self.sync();
            self.save_opline();
        }
        while !self.state.garbage.is_empty() {
            let (val, survivor) = self.state.garbage.remove(0);
            if in_place || !val.set().intersects(Types::CONTAINER) {
                self.release_in_place(val, survivor);
            } else {
                let args = [self.payload(val), self.tag(val)];
                self.exiting(Op::Release(fit(survivor, val)), &args, Reason::Destructor, resume);
            }
        }
        if in_place {
            self.emit(Op::CheckException, &[]);
            self.forget_exposed_variables();
        }
    }

    /// Unless the value is a string, the VM's state must be in place.
    pub fn release_in_place(&mut self, val: Val, survivor: Survivor) {
        if val.may_be_counted() {
            let args = [self.payload(val), self.tag(val)];
            let op = if val.set().intersects(Types::CONTAINER) {
                Op::ReleaseInPlace(fit(survivor, val))
            } else {
                Op::ReleaseString
            };
            self.emit(op, &args);
        }
    }
}

fn fit(survivor: Survivor, val: Val) -> Survivor {
    if survivor == Survivor::Root && val.set().contains(Types::REFERENCE) {
        Survivor::RootThroughReference
    } else {
        survivor
    }
}
