//! The order of the passes over one function.

use super::analysis::Analysis;
use super::analysis::calls::Calls;
use super::analysis::dynamic_locals::has_dynamic_locals;
use super::analysis::fact::Fact;
use super::analysis::world::{Summary, World};
use super::code::{Code, Inst};
use super::opcodes::Traits;
use super::options::{Options, PASS_NAMES, Pass, PassSet};
use super::passes::{self, Function};
use super::{adjacency, dump, verify};
use crate::ffi::zend::*;

/// Removing a branch or an allocation means analysing again, which seldom finds more than once.
const MOST_ANALYSES: usize = 3;
/// A longer function is not worth analysing again for a branch. Its decided branches go last.
const LONGEST_REANALYSED: usize = 80;

type SsaPass = fn(&mut Function) -> u32;
type LayoutPass = for<'a> fn(&mut Code<'a>) -> u32;

const FOLDING: [(Pass, SsaPass); 4] = [
    (Pass::Checks, passes::checks::run),
    (Pass::Calls, passes::calls::fold),
    (Pass::Sccp, passes::sccp::run),
    (Pass::InArray, passes::in_array::run),
];

const CLEANING: [(Pass, SsaPass); 2] = [(Pass::Copies, passes::copies::run), (Pass::DeadCode, passes::dead_code::run)];

/// These rely on what each variable holds once the dead stores are gone, and leave nothing to fuse or thread.
const STORING: [(Pass, SsaPass); 2] =
    [(Pass::Assignments, passes::assignments::run), (Pass::Handlers, passes::handlers::run)];

/// Cache slots are shared by literal, so literals are merged first.
const COMPACTING: [(Pass, LayoutPass); 3] = [
    (Pass::Temporaries, passes::temporaries::run),
    (Pass::Literals, passes::literals::run),
    (Pass::CacheSlots, passes::cache_slots::run),
];

pub struct Pipeline<'p, 'a> {
    pub world: &'p World<'a>,
    pub options: &'p Options,
    pub disabled: PassSet,
    pub changes: [u32; PASS_NAMES.len()],
}

impl<'p, 'a> Pipeline<'p, 'a> {
    pub fn new(world: &'p World<'a>, options: &'p Options) -> Self {
        Self { world, options, disabled: options.disabled, changes: [0; PASS_NAMES.len()] }
    }

    /// Whether the pass changed anything.
    fn count(&mut self, pass: Pass, run: impl FnOnce() -> u32) -> bool {
        let changes = if self.disabled.contains(pass) { 0 } else { run() };
        self.changes[pass as usize] += changes;
        changes > 0
    }

    fn on_code(&mut self, pass: Pass, code: &mut Code<'a>, run: impl FnOnce(&mut Code<'a>) -> u32) -> bool {
        let changed = self.count(pass, || run(code));
        if self.options.verify && changed {
            verify::code(code, PASS_NAMES[pass as usize]);
        }
        changed
    }

    fn on_ssa(&mut self, passes: &[(Pass, SsaPass)], function: &mut Function) -> bool {
        passes.iter().fold(false, |changed_before, &(pass, run)| {
            let changed = self.count(pass, || run(function));
            if self.options.verify && changed {
                verify::code(function.code, PASS_NAMES[pass as usize]);
                verify::ssa(function.code, &function.analysis, PASS_NAMES[pass as usize]);
            }
            changed || changed_before
        })
    }

    /// The passes that need no other function's analysis. Returns the file's functions that this one surely calls.
    pub fn prepare(&mut self, code: &mut Code<'a>) -> Vec<u32> {
        let world = self.world;
        if self.options.verify {
            verify::code(code, "the compiler");
        }
        self.on_code(Pass::Constants, code, |code| passes::constants::run(code, world));
        let calls = Calls::of(code, world);
        adjacency::note_resumptions(code, &calls);
        code.may_know_callees = calls.all.iter().any(|call| call.callee.is_some());
        self.on_code(Pass::Calls, code, |code| passes::calls::specialise(code, &calls));
        self.tidy(code);
        let callees = calls.all.iter().filter_map(|call| call.callee).filter(|callee| callee.is_exact);
        callees.filter_map(|callee| world.index_of(callee.signature)).collect()
    }

    /// The passes that need no SSA.
    fn tidy(&mut self, code: &mut Code<'a>) {
        self.on_code(Pass::Unreachable, code, passes::unreachable::run);
        self.simplify(code);
    }

    fn simplify(&mut self, code: &mut Code<'a>) {
        let world = self.world;
        let has_jumps = code.insts.iter().any(|inst| inst.info().may_jump());
        if has_jumps && self.on_code(Pass::Jumps, code, passes::jumps::thread) {
            self.on_code(Pass::Unreachable, code, passes::unreachable::run);
        }
        self.on_code(Pass::Peephole, code, |code| passes::peephole::run(code, world));
        if has_jumps && self.on_code(Pass::Jumps, code, passes::jumps::merge) {
            self.on_code(Pass::Peephole, code, |code| passes::peephole::run(code, world));
        }
        self.on_code(Pass::Nops, code, passes::nops::run);
    }

    fn analyse(&self, code: &Code<'a>, has_dynamic_locals: bool) -> Analysis<'a> {
        let analysis = Analysis::of(code, self.world, has_dynamic_locals, None);
        if self.options.verify {
            verify::ssa(code, &analysis, "building SSA");
        }
        analysis
    }

    /// Runs every remaining pass, and returns what the function's callers may rely on.
    pub fn finish(&mut self, code: &mut Code<'a>, has_callers: bool) -> Summary<'a> {
        let is_dynamic = has_dynamic_locals(code);
        let is_dumped = self.options.dump_ssa && (self.options.is_dumped)(code.source);
        let returns = (has_callers || is_dumped || code.insts.iter().any(may_gain_from_ssa))
            .then(|| self.optimize_ssa(code, is_dynamic, is_dumped))
            .flatten();
        adjacency::restore(code);
        if !is_dynamic {
            self.on_code(Pass::Variables, code, passes::variables::run);
        }
        for (pass, run) in COMPACTING {
            self.on_code(pass, code, run);
        }
        if self.options.verify {
            verify::live_ranges(code);
        }
        Summary { returns, constant: passes::calls::constant_result(code) }
    }

    /// Returns what the function is inferred to return.
    fn optimize_ssa(&mut self, code: &mut Code<'a>, is_dynamic: bool, is_dumped: bool) -> Option<Fact<'a>> {
        let mut function = Function { analysis: self.analyse(code, is_dynamic), code, world: self.world };
        if is_dumped {
            eprint!("{}", dump::SsaDump(function.typed()));
        }
        for _ in 1..MOST_ANALYSES {
            let is_short = function.code.insts.len() <= LONGEST_REANALYSED;
            let is_restructured = is_short && self.count(Pass::Sccp, || passes::branches::run(&mut function))
                || self.count(Pass::Escape, || passes::escape::run(&mut function));
            if !is_restructured {
                break;
            }
            self.tidy(function.code);
            function.analysis = self.analyse(function.code, is_dynamic);
        }
        let returns = function.typed().returned();

        let mut changed = self.on_ssa(&FOLDING, &mut function);
        if self.count(Pass::Narrowing, || passes::narrowing::run(&mut function)) {
            function.analysis = self.analyse(function.code, is_dynamic);
        }
        changed |= self.on_ssa(&CLEANING, &mut function);
        self.on_ssa(&STORING, &mut function);
        let is_long = function.code.insts.len() > LONGEST_REANALYSED;
        if is_long && self.count(Pass::Sccp, || passes::branches::run(&mut function)) {
            self.tidy(code);
        } else if changed {
            self.simplify(code);
        } else {
            self.on_code(Pass::Nops, code, passes::nops::run);
        }
        returns
    }
}

/// Many functions only declare a class or pass a property along, and inference has nothing to offer them.
fn may_gain_from_ssa(inst: &Inst) -> bool {
    inst.has(Traits::QUIETS | Traits::OPERATOR | Traits::JUMPS | Traits::TYPED | Traits::STORES)
        && !matches!(inst.opcode, ZEND_FETCH_OBJ_R | ZEND_FETCH_THIS | ZEND_FETCH_CLASS_CONSTANT | ZEND_DO_FCALL)
        || inst.opcode == ZEND_VERIFY_RETURN_TYPE
}
