//! Lowering a callee in its caller's region, with a frame only from where something could look at it.

use crate::ffi::sys::*;
use crate::ffi::{OpArray, Property, engine};
use crate::jit::entry;
use crate::jit::inspect::NotInlined;
use crate::jit::profile::Record;
use crate::jit::region::flow::Flow;
use crate::jit::region::names::Scope;
use crate::jit::region::state::{CallKind, Frame};
use crate::jit::region::value::{Local, Val};
use crate::jit::region::{Builder, Lowered, Unit};
use crate::jit::types::Types;
use crate::optimizer::opcodes::{self, Traits};
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

const MAX_DEPTH: usize = 6;
/// In oplines that have run. A callee this small is cheaper than its call.
const TINY: usize = 8;
const SMALL: usize = 24;
const MEDIUM: usize = 60;
const LARGE: usize = 160;
/// Beyond this many oplines in the region, only small callees are inlined; beyond twice that, none.
const BUDGET: u32 = 350;
/// Each is in every snapshot.
const MAX_VARIABLES: u32 = 24;

impl Builder<'_> {
    fn inlinable(&mut self, code: OpArray<'static>) -> Result<(&'static Record, Rc<Flow>), NotInlined> {
        use NotInlined::*;
        const NEEDS_FRAME: u32 =
            ZEND_ACC_GENERATOR | ZEND_ACC_VARIADIC | ZEND_ACC_RETURN_REFERENCE | ZEND_ACC_HAS_FINALLY_BLOCK;
        let copies = self.units.iter().filter(|unit| unit.function.opcodes_address() == code.opcodes_address()).count();
        self.plan.speculates.then_some(()).ok_or(NoProfile)?;
        (!code.has_flag(NEEDS_FRAME)).then_some(()).ok_or(NeedsFrame)?;
        self.plan.inlines.then_some(()).ok_or(RegionFull)?;
        (copies < 2).then_some(()).ok_or(Recursive)?;
        (self.units.len() <= MAX_DEPTH).then_some(()).ok_or(TooDeep)?;
        (code.variable_count() <= MAX_VARIABLES).then_some(()).ok_or(ManyVariables)?;
        let record = Record::of(code).filter(|record| !record.is_excluded.load(Relaxed)).ok_or(Excluded)?;
        let size = record.sites().iter().filter(|site| site.count() != 0).count();
        // Each of several targets would bring in its own callees, and those theirs.
        let is_one_of_several =
            self.units.iter().any(|unit| unit.record.sites()[unit.index as usize].callees(unit.op()).len() > 2);
        let limit = match self.oplines / BUDGET {
            0 if is_one_of_several && self.units.len() > 1 => TINY,
            0 if is_one_of_several => SMALL,
            0 if self.loop_depth != 0 && copies == 0 => LARGE,
            0 => MEDIUM,
            1 => SMALL,
            _ => 0,
        };
        let too_large = if self.oplines >= BUDGET {
            RegionFull
        } else if is_one_of_several {
            SeveralTargets
        } else {
            TooLarge
        };
        (size <= limit).then_some(()).ok_or(if size > LARGE { TooLarge } else { too_large })?;
        (record.sites()[entry::body_index(code) as usize].count() != 0).then_some(()).ok_or(NeverRan)?;
        let flow = self.flow_of(code).filter(|flow| !flow.facts.has_dynamic_locals()).ok_or(DynamicLocals)?;
        Ok((record, flow))
    }

    /// Whether some of the oplines call code that would leave nothing in registers.
    pub fn calls_out(&mut self, oplines: &[u32]) -> bool {
        let (function, sites) = (self.unit().function, self.unit().record.sites());
        self.loop_depth += 1;
        let calls_out = oplines.iter().any(|&index| {
            let op = function.op(index);
            if !self.plan.speculates {
                return matches!(op.opcode(), ZEND_DO_FCALL | ZEND_DO_UCALL);
            }
            let stays_inside = |builder: &mut Self, callee: crate::ffi::Callable| match callee.code() {
                Some(code) => builder.inlinable(code).is_ok(),
                None => super::builtins::is_lowered(callee),
            };
            opcodes::info(op.opcode()).is_some_and(|info| info.has(Traits::ENDS_CALL))
                && !sites[index as usize].callees(op).into_iter().all(|callee| stays_inside(self, callee))
        });
        self.loop_depth -= 1;
        calls_out
    }

    /// Makes the innermost pending call, whose arguments are all sent.
    pub fn inline(&mut self, code: OpArray<'static>) -> Lowered {
        let (verdict, unit) = (self.inlinable(code), self.unit());
        self.log.call((unit.function, unit.record, unit.index), code, verdict.as_ref().err().copied());
        let (record, flow) = verdict.ok()?;
        self.lower_stack(self.state.stack().count() - 1);
        let mut header = self.state.frame_mut().calls.pop()?;
        let mut variables = std::mem::take(&mut header.args);
        variables.resize(code.variable_count() as usize, Local::Dirty(self.bare(Types::UNDEF)));
        let scope = match header.kind {
            CallKind::Closure { .. } => Scope::of_closure(record),
            _ => Scope::Proven(code.callable().scope()),
        };
        self.state.frames.push(Rc::new(Frame {
            header,
            variables,
            temps: Vec::new(),
            calls: Vec::new(),
            scope_is_checked: false,
        }));
        let key = (self.unit().key ^ self.op().address() as u64).rotate_left(17).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            ^ code.opcodes_address() as u64;
        self.units.push(Unit::new(code, record, flow, scope, key));

        self.goto(0);
        self.walk(None);
        self.abandon_pending(|_| true);
        for (path, result) in self.units.pop()?.returns {
            self.resume(path);
            result.into_iter().for_each(|result| self.set_result(result));
            self.goto(self.unit().index + 1);
        }
        Some(())
    }

    pub fn inline_getter(&mut self, object: Val, property: Property) -> Lowered {
        // Inside a property's own hooks, its name means its slot.
        let is_plain_read =
            self.op().opcode() == ZEND_FETCH_OBJ_R && !self.unit().function.is_hook() && !engine::calls_are_watched();
        let getter =
            property.getter().filter(|getter| is_plain_read && object.ty.exact && !getter.has_call_notice())?;
        self.inlinable(getter.code()?).ok()?;
        let this = self.take_object(object);
        self.begin_known(getter, this, 0)?;
        self.inline(getter.code()?)
    }
}
