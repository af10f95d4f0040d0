//! Where the walk has got to: the current opline, the inlined calls around it, and what their profiles say.

use crate::ffi::{Class, Op, OpArray, Operand, Zval, layout};
use crate::jit::compiler::environment::{Environment, Options};
use crate::jit::compiler::flow::{Flow, Flows};
use crate::jit::compiler::plan::{Plan, Scope};
use crate::jit::config::Residence;
use crate::jit::ir::Symbol;
use crate::jit::profile::{Observed, Port, Record, Seen, Site};
use crate::optimizer::opcodes::{self, OpInfo};
use std::rc::Rc;

#[derive(Clone, Copy)]
pub struct Opline {
    pub function: OpArray<'static>,
    pub index: u32,
}

impl Opline {
    pub fn symbol(self) -> Symbol {
        Symbol::Opline(self.function, self.index)
    }

    /// What a frame that lacks this opline's operands may point to.
    pub fn for_fatal_errors(self) -> Symbol {
        let distance = self.function.op(self.index).address_for_fatal_errors() - self.function.opcodes_address();
        Symbol::Opline(self.function, (distance / layout::OP_SIZE as usize) as u32)
    }
}

impl PartialEq for Opline {
    fn eq(&self, other: &Self) -> bool {
        self.symbol() == other.symbol()
    }
}

/// The region's function, or one inlined call.
pub struct Activation {
    pub function: OpArray<'static>,
    pub record: &'static Record,
    pub flow: Rc<Flow>,
    pub scope: Scope,
    /// The opline being lowered. In a caller, that is the call.
    pub index: u32,
}

impl Activation {
    pub fn op(&self) -> Op<'static> {
        self.function.op(self.index)
    }

    pub fn site(&self) -> &'static Site {
        &self.record.sites()[self.index as usize]
    }

    pub fn opline(&self) -> Opline {
        Opline { function: self.function, index: self.index }
    }
}

pub struct Context<'a> {
    plan: &'a Plan,
    environment: &'a dyn Environment,
    options: Options,
    flows: &'a Flows,
    /// The outermost first.
    pub(super) activations: Vec<Activation>,
    pub(super) lowered_oplines: u32,
    pub(super) loop_depth: u32,
    /// The oplines whose attempts have failed in earlier builds.
    failed_attempts: Vec<Opline>,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        plan: &'a Plan,
        environment: &'a dyn Environment,
        flows: &'a Flows,
        root: Activation,
        failed_attempts: Vec<Opline>,
    ) -> Self {
        let (options, activations) = (environment.options(), vec![root]);
        Self { plan, environment, options, flows, activations, lowered_oplines: 0, loop_depth: 0, failed_attempts }
    }

    pub fn plan(&self) -> &'a Plan {
        self.plan
    }

    pub fn environment(&self) -> &'a dyn Environment {
        self.environment
    }

    pub fn options(&self) -> Options {
        self.options
    }

    pub fn flows(&self) -> &'a Flows {
        self.flows
    }

    pub fn activations(&self) -> &[Activation] {
        &self.activations
    }

    /// In the whole region so far.
    pub fn lowered_oplines(&self) -> u32 {
        self.lowered_oplines
    }

    pub fn is_in_loop(&self) -> bool {
        self.loop_depth != 0
    }

    pub fn current(&self) -> &Activation {
        self.activations.last().expect("the region's own function is always there")
    }

    pub fn function(&self) -> OpArray<'static> {
        self.current().function
    }

    pub fn index(&self) -> u32 {
        self.current().index
    }

    pub fn op(&self) -> Op<'static> {
        self.current().op()
    }

    pub fn site(&self) -> &'static Site {
        self.current().site()
    }

    pub fn info(&self) -> &'static OpInfo {
        opcodes::info(self.op().opcode()).expect("a function with flow facts has only known opcodes")
    }

    pub fn next_index(&self) -> u32 {
        self.index() + 1 + u32::from(self.info().has_op_data())
    }

    pub fn operand(&self, port: Port) -> Operand<'static> {
        match port {
            Port::Op1 => self.op().op1(),
            Port::Op2 => self.op().op2(),
            Port::Data | Port::Found => self.function().op(self.index() + 1).op1(),
        }
    }

    /// Op1, if it is a variable.
    pub fn variable_operand(&self) -> Option<u32> {
        if let Operand::Cv(slot) = self.op().op1() { Some(slot.0) } else { None }
    }

    pub fn jump_target(&self) -> u32 {
        *opcodes::jump_targets(self.function(), self.index()).last().expect("the opline jumps")
    }

    pub fn wants_result(&self) -> bool {
        self.op().result().is_used()
    }

    /// Whether other code can reach the region's own variables by name. No function that has such variables is inlined.
    pub fn has_exposed_variables(&self) -> bool {
        self.activations[0].flow.facts.has_dynamic_locals()
    }

    /// Whether only this request will run the code.
    pub fn is_private(&self) -> bool {
        self.plan.residence == Residence::Private
    }

    /// Whether the current opline may still bet on rare things not happening.
    pub fn may_exit(&self) -> bool {
        !self.plan.is_last && u32::from(self.site().failures()) < self.plan.failures_tolerated
    }

    pub(super) fn has_failed_attempt(&self) -> bool {
        /// Each costs a build, so after this many a region makes no more.
        const MAX_FAILED_ATTEMPTS: usize = 3;
        self.failed_attempts.len() >= MAX_FAILED_ATTEMPTS || self.failed_attempts.contains(&self.current().opline())
    }

    /// Whether the current opline has a profile to go by.
    pub fn speculates(&self) -> bool {
        self.plan.speculates && self.site().count() != 0
    }

    pub fn observed(&self, port: Port) -> Option<Observed> {
        self.site().observed(port).filter(|_| self.speculates())
    }

    pub fn is_sometimes_reference(&self, port: Port) -> bool {
        self.observed(port).is_some_and(|it| it.direct && it.by_reference)
    }

    /// The one class that the current opline has met, and its op2, which is a literal name of a property.
    pub fn recorded_property(&self) -> Option<(Class, Zval<'static>)> {
        let class = self.recorded_class()?;
        // A name that starts with a zero byte is an error.
        let is_valid = |name: &Zval| name.as_str().is_some_and(|it| it.bytes().first() != Some(&0));
        Some((class, self.op().op2_literal(0).filter(is_valid)?))
    }

    /// The current opline's, if it has met only one.
    pub fn recorded_class(&self) -> Option<Class> {
        if let [class] = self.recorded_classes()?[..] { Some(class) } else { None }
    }

    /// All the classes that the current opline has met, if the profile has them all.
    pub fn recorded_classes(&self) -> Option<Vec<Class>> {
        let is_complete = self.speculates() && !self.site().seen().contains(Seen::OTHER_TARGET);
        is_complete.then(|| self.site().classes(self.op())).filter(|classes| !classes.is_empty())
    }
}
