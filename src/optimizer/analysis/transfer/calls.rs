//! Parameters, return values and the results of calls.

use crate::ffi::zend::*;
use crate::ffi::{Callable, Entrance, Zval};
use crate::optimizer::analysis::fact::{Detail, Fact};
use crate::optimizer::analysis::ssa::{OP1, OP2};
use crate::optimizer::analysis::world::{Callee, fixed_scope};
use crate::optimizer::analysis::{Typed, builtins};
use crate::optimizer::opcodes::Traits;
use smallvec::SmallVec;

impl<'a> Typed<'_, 'a> {
    /// What the callee's declaration says of its result, where that can be trusted.
    fn declared_result(self, callee: Callable) -> Fact<'a> {
        let scope = callee
            .declaring_class()
            .filter(|scope| !scope.has_flag(ZEND_ACC_TRAIT) && !callee.has_flag(ZEND_ACC_CLOSURE));
        match callee.return_type().filter(|_| self.world.keeps_return_type(callee)) {
            Some(declared) => Fact::declared(declared, scope),
            None if callee.has_flag(ZEND_ACC_GENERATOR) => Fact::of(MAY_BE_OBJECT),
            None => Fact::ANY,
        }
    }

    pub(super) fn parameter(self, index: usize) -> Fact<'a> {
        let inst = &self.code.insts[index];
        if self.code.receives_reference(inst) {
            return Fact::REFERENCE;
        }
        let Some(declared) = self.code.source.callable().type_of_argument(inst.op1.number()) else {
            return Fact::ANY;
        };
        let passed = Fact::declared(declared, fixed_scope(self.code.source));
        // Only a default that is an expression is checked when it is used.
        let default = self.code.constant(inst.op2).filter(|default| default.type_code() != IS_CONSTANT_AST);
        default.map_or(passed, |default| passed.join(Fact::literal(default)))
    }

    /// A value after the function's own return check.
    pub(super) fn verified(self, fact: Fact<'a>) -> Fact<'a> {
        match self.code.source.callable().return_type() {
            Some(declared) if self.admits(declared, fact) => fact,
            Some(declared) => Fact::declared(declared, fixed_scope(self.code.source)),
            None => Fact::ANY,
        }
    }

    /// What the function returns, for its callers. `None` where its declaration says as much.
    pub(in crate::optimizer) fn returned(self) -> Option<Fact<'a>> {
        let signature = self.code.source.callable();
        (!signature.has_flag(ZEND_ACC_GENERATOR | ZEND_ACC_RETURN_REFERENCE)).then_some(())?;
        let exits = self.analysis.cfg.blocks().map(|block| self.analysis.cfg.last_opline(block));
        let returns = exits.filter(|&index| self.code.insts[index].has(Traits::RETURNS) && self.analysis.runs(index));
        let inferred = returns.fold(Fact::NOTHING, |all, index| all.join(self.input(index, OP1)));
        Some(inferred)
            .filter(|&inferred| signature.return_type().is_none_or(|declared| self.admits(declared, inferred)))
    }

    /// What the call returns by value, or what is behind the reference that it returns.
    pub(in crate::optimizer) fn returned_by(self, callee: Callee, init: usize) -> Fact<'a> {
        let fact = match self.world.summary(callee).returns {
            _ if !callee.is_exact && callee.signature.return_type().is_none() => Fact::ANY,
            Some(inferred) => inferred,
            None => self.declared_result(callee.signature),
        };
        // The callee's `static` is ours only in a call on `$this`.
        match fact.detail {
            Detail::Static if self.code.insts[init].opcode != ZEND_INIT_METHOD_CALL => Fact {
                detail: callee.signature.declaring_class().map_or(Detail::None, |scope| Detail::Instance(scope.name())),
                ..fact
            },
            _ => fact,
        }
    }

    pub(super) fn call_result(self, index: usize) -> Fact<'a> {
        let Some((call, callee)) = self.analysis.calls.at(index).and_then(|call| Some((call, call.callee?))) else {
            return Fact::REFERENCE;
        };
        // An override may return by reference, and nothing stops a builtin from doing so unannounced.
        let is_unchecked = callee.signature.is_builtin() && !builtins::keeps_return_type(callee.signature);
        if !callee.is_exact || is_unchecked || callee.signature.has_flag(ZEND_ACC_RETURN_REFERENCE) {
            return Fact::REFERENCE;
        }
        self.folded_call(index).map_or_else(|| self.returned_by(callee, call.init as usize), Fact::computed)
    }

    /// The result of calling a pure builtin with constants.
    pub(in crate::optimizer) fn folded_call(self, index: usize) -> Option<Zval<'a>> {
        (self.code.insts[index].opcode == ZEND_DO_ICALL).then_some(())?;
        let call = self.analysis.calls.at(index)?;
        let callee = call.callee?.signature;
        builtins::is_pure(callee).then_some(())?;
        let sends = self.analysis.calls.plain_sends(self.code, call)?;
        let arguments: Option<SmallVec<[Zval; 4]>> =
            sends.iter().map(|&send| self.operand(send, OP1).constant()).collect();
        let arguments = arguments.filter(|arguments| builtins::runs_quietly(callee, arguments))?;
        self.world.constants.call(callee, Entrance::Ordinary, &arguments)
    }

    pub(in crate::optimizer) fn folded_frameless_call(self, index: usize) -> Option<Zval<'a>> {
        let inst = &self.code.insts[index];
        let operands = [(index, OP1), (index, OP2), (index + 1, OP1)];
        let used = &operands[..(inst.opcode - ZEND_FRAMELESS_ICALL_0) as usize];
        let arguments: Option<SmallVec<[Zval; 4]>> =
            used.iter().map(|&(at, position)| self.operand(at, position).constant()).collect();
        let (arguments, callee) = (arguments?, self.world.frameless(inst)?);
        (builtins::is_pure(callee) && builtins::runs_quietly(callee, &arguments)).then_some(())?;
        self.world.constants.call(callee, Entrance::Frameless(inst.extended), &arguments)
    }

    pub(super) fn frameless_result(self, index: usize) -> Fact<'a> {
        match self.folded_frameless_call(index) {
            Some(value) => Fact::computed(value),
            None => {
                self.world.frameless(&self.code.insts[index]).map_or(Fact::ANY, |callee| self.declared_result(callee))
            }
        }
    }
}
