//! The one way to PHP code. Whatever can run a destructor, a handler or a function, and so let the engine read the
//! frames, is emitted by a `Door`, and each way to make one first puts in place what that code could look at.

use super::frames;
use super::value::{Local, Val};
use super::values::Values;
use crate::ffi::layout;
use crate::jit::ir::{Heap, Op, Survivor, Value, Width};
use crate::jit::types::Types;

pub struct Door(());

impl Door {
    /// With every frame, pending call and count in place, and the frame at the current opline.
    pub fn open(values: &mut Values) -> Self {
        frames::sync(values);
        Self::at_current_opline(values)
    }

    /// A handler saves its own opline, where it needs one.
    pub fn for_handler(values: &mut Values) -> Self {
        frames::sync(values);
        Self(())
    }

    /// Takes the innermost pending call out of the state, and gives its frame, filled but not linked.
    pub fn for_call(values: &mut Values) -> (Self, Value) {
        let frame = if values.innermost_call().exists {
            frames::sync(values);
            frames::unlink_call(values)
        } else {
            frames::sync_below(values, values.state.stack().count() - 1);
            frames::push_call(values, values.state.depth(), Some(values.state.frame().calls.len() - 1))
        };
        values.state.frame_mut().calls.pop();
        (Self::at_current_opline(values), frame)
    }

    /// For the region's own function as it returns. Nothing reads its frame again, but for the parameters.
    pub fn at_return(values: &mut Values) -> Self {
        assert!(!values.state.lacks_parameter(values.function()), "a backtrace would miss a parameter");
        Self::at_current_opline(values)
    }

    /// Likewise once its caller is current again, so that nothing sees its frame at all.
    pub fn after_return(values: &mut Values, may_run_code: bool) -> Self {
        if may_run_code {
            let (globals, caller) = (values.globals(), values.frame_field(layout::frame::PREVIOUS));
            values.store(Width::Word, globals, layout::globals::CURRENT_FRAME, Heap::WHEREABOUTS, caller);
        }
        Self(())
    }

    fn at_current_opline(values: &mut Values) -> Self {
        let opline = values.current().opline();
        values.save_opline(opline.symbol());
        Self(())
    }

    /// Releases a value that is a copy of one that lives on, or was made without a destructor.
    pub fn release_inert(values: &mut Values, val: Val) {
        let (args, block) = ([values.payload(val), values.tag(val)], values.block);
        values.graph.append(block, Op::ReleaseInPlace(Survivor::Ignore), &args);
    }

    pub fn emit(&self, values: &mut Values, op: Op, args: &[Value]) -> Value {
        let block = values.block;
        values.has_changed = true;
        values.attempt_has_failed |= values.state.attempt.is_some();
        values.graph.append(block, op, args)
    }

    /// Forgets the variables that other code can reach by name, and that any array has no copies: a handler may have
    /// copied its operand, and a backtrace the arguments.
    pub fn close(self, values: &mut Values) {
        let unique: Vec<_> = values.state.locals(0).filter(|(_, local)| local.ty().unique).collect();
        for (position, _) in unique {
            values.state.get_mut(position).ty_mut().unique = false;
        }
        if values.has_exposed_variables() {
            values.state.frame_at(0).variables.fill(Local::InFrame(Types::VARIABLE.into()));
        }
    }
}
