//! Lowering a callee in its caller's region, with a frame only from where something could look at it.

use crate::ffi::sys::*;
use crate::ffi::{Op, OpArray, Property, engine};
use crate::jit::Tier;
use crate::jit::compiler::log::NotInlined;
use crate::jit::compiler::region::flow::Flow;
use crate::jit::compiler::region::names::Scope;
use crate::jit::compiler::region::state::{CallKind, Frame};
use crate::jit::compiler::region::value::{Local, Val};
use crate::jit::compiler::region::{Builder, Lowered, Unit};
use crate::jit::entries;
use crate::jit::profile::{Record, Seen, Site};
use crate::jit::types::Types;
use crate::optimizer::opcodes::{self, Traits};
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

const MAX_DEPTH: usize = 6;
/// The most oplines that a callee may bring in, with its own callees: if it needs a frame after all, if it needs none,
/// and if it needs none and is called in a loop. Those that have not run do not count.
fn size_limits(tier: Tier) -> [usize; 3] {
    if tier == Tier::Quick { [8, 24, 24] } else { [24, 80, 200] }
}
/// A function of this size is inlined into itself, once.
const MAX_RECURSIVE_SIZE: usize = 60;
/// Beyond this many oplines in the region, the limits are the quick tier's; beyond twice that, nothing is inlined.
const BUDGET: u32 = 400;
/// Each is in every snapshot.
const MAX_VARIABLES: u32 = 24;

const NEEDS_FRAME: u32 =
    ZEND_ACC_GENERATOR | ZEND_ACC_VARIADIC | ZEND_ACC_RETURN_REFERENCE | ZEND_ACC_HAS_FINALLY_BLOCK;

/// The oplines of a function that would be lowered.
fn lowered(
    code: OpArray<'static>,
    record: &Record,
    speculates: bool,
) -> impl Iterator<Item = (Op<'static>, &'static Site)> {
    code.ops().zip(record.sites()).filter(move |(_, site)| !speculates || site.count() != 0)
}

/// Takes the function's oplines, with those of all that it calls, out of `room`. `None` if they are more than that, or
/// if it calls something that needs a frame.
fn fit_whole(code: OpArray<'static>, speculates: bool, room: &mut usize) -> Option<()> {
    let record = Record::of(code).filter(|_| !code.has_flag(NEEDS_FRAME))?;
    for (op, site) in lowered(code, record, speculates) {
        *room = room.checked_sub(1)?;
        if opcodes::info(op.opcode())?.has(Traits::ENDS_CALL) {
            (speculates && !site.seen().contains(Seen::OTHER_TARGET)).then_some(())?;
            site.callees(op).into_iter().try_for_each(|callee| match callee.code() {
                Some(code) => fit_whole(code, speculates, room),
                None => super::builtins::is_lowered(callee).then_some(()),
            })?;
        }
    }
    Some(())
}

impl Builder<'_> {
    fn inlinable(&mut self, code: OpArray<'static>) -> Result<(&'static Record, Rc<Flow>), NotInlined> {
        use NotInlined::*;
        let copies = self.units.iter().filter(|unit| unit.function.opcodes_address() == code.opcodes_address()).count();
        (!code.has_flag(NEEDS_FRAME)).then_some(()).ok_or(NeedsFrame)?;
        self.plan.inlines.then_some(()).ok_or(RegionFull)?;
        (copies < 2).then_some(()).ok_or(Recursive)?;
        (self.units.len() <= MAX_DEPTH).then_some(()).ok_or(TooDeep)?;
        (code.variable_count() <= MAX_VARIABLES).then_some(()).ok_or(ManyVariables)?;
        let record = Record::of(code).filter(|record| !record.is_excluded.load(Relaxed)).ok_or(Excluded)?;
        let speculates = self.plan.speculates;
        (!speculates || record.sites()[entries::body_index(code) as usize].count() != 0)
            .then_some(())
            .ok_or(NeverRan)?;
        (self.oplines < 2 * BUDGET).then_some(()).ok_or(RegionFull)?;
        // Each of several targets would bring in its own callees, and those theirs.
        let is_one_of_several =
            self.units.iter().any(|unit| unit.record.sites()[unit.index as usize].callees(unit.op()).len() > 2);
        let is_roomy = self.oplines < BUDGET && !is_one_of_several && speculates;
        let tier = if is_roomy { self.plan.tier } else { Tier::Quick };
        let [with_frame, frameless, in_loop] = size_limits(tier);
        let with_frame = match () {
            () if tier == Tier::Thorough && copies == 1 => MAX_RECURSIVE_SIZE,
            () if speculates && !is_one_of_several => with_frame,
            () => 0,
        };
        let mut room = if self.loop_depth == 0 { frameless } else { in_loop };
        if lowered(code, record, speculates).nth(with_frame).is_some()
            && fit_whole(code, speculates, &mut room).is_none()
        {
            return Err(if is_one_of_several {
                SeveralTargets
            } else if speculates {
                TooLarge
            } else {
                NoProfile
            });
        }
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
        self.log.call(unit.record, unit.index, code, verdict.as_ref().err().copied());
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
