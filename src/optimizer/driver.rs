//! Optimizes a file's functions, each after those that it calls, and installs the results together.

use super::analysis::components::for_each_component;
use super::analysis::dynamic_locals::has_dynamic_locals;
use super::analysis::fact::Fact;
use super::analysis::lists::Lists;
use super::analysis::world::{Summary, World, hoisted_name};
use super::analysis::{Analysis, Typed};
use super::code::Code;
use super::options::{Options, Pass, Report, Skip};
use super::pipeline::Pipeline;
use super::{budget, emit};
use crate::ffi::symbols::{HookedOpcodes, calls_are_observed};
use crate::ffi::zend::{zend_op, zval};
use crate::ffi::{Constants, Draft, OpArray, Script, dump_op_array};
use rustc_hash::FxHashMap;
use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Compiled containers, parsers and templates reach tens of thousands.
const MOST_OPLINES: u32 = 250_000;
/// What a file's folded strings and arrays may take: this, and as much again as its code.
const CONSTANT_BYTES: usize = 512 * 1024;
/// The largest single constant, and the step by which the engine's heap grows.
const SLACK_BYTES: usize = 4 * 1024 * 1024;
const SHORT_FILE_BYTES: usize = 64 * 1024;
const RECURSION_ROUNDS: usize = 6;

/// Rewrites every function of a file in place.
pub fn optimize(mut script: Script, options: &Options) -> Report {
    let mut report = Report::default();
    dump_all(&script, options.dump_before, options, c"before optimizer");
    let code_bytes: usize = script.functions().map(bytes_of).sum();
    let on_heap = SLACK_BYTES + CONSTANT_BYTES + 3 * code_bytes;
    // Every function's working copy, of about twice its size, is alive at once. A short file needs no new memory.
    let is_refused = code_bytes > SHORT_FILE_BYTES && !budget::system_has_room(on_heap + 2 * code_bytes);
    if Script::heap_room() < on_heap || is_refused {
        report.skipped[Skip::LowMemory as usize] = script.functions().len() as u64;
    } else {
        let constants = Constants::new(CONSTANT_BYTES + code_bytes);
        let drafts = Driver::new(&script, &World::of(&script, &constants), options, &mut report).run();
        for (index, draft, ticket) in drafts {
            script.install(index, draft);
            script.give_ticket(index, ticket);
        }
        let callees: FxHashMap<_, _> = script
            .functions()
            .enumerate()
            .filter_map(|(index, function)| Some((hoisted_name(function)?, index)))
            .collect();
        if !callees.is_empty() {
            script.refit_calls(|name| callees.get(name).copied());
        }
    }
    dump_all(&script, options.dump_after, options, c"after optimizer");
    report
}

fn bytes_of(function: OpArray) -> usize {
    function.op_count() as usize * size_of::<zend_op>() + function.literal_values().len() * size_of::<zval>()
}

fn dump_all(script: &Script, is_wanted: bool, options: &Options, title: &CStr) {
    if is_wanted {
        script
            .functions()
            .filter(|&function| (options.is_dumped)(function))
            .for_each(|function| dump_op_array(function, title));
    }
}

struct Driver<'d, 'a> {
    world: &'d World<'a>,
    options: &'d Options,
    report: &'d mut Report,
    /// `None` once a function is skipped or finished.
    functions: Vec<Option<(Code<'a>, Pipeline<'d, 'a>)>>,
    /// From caller to callee.
    calls: Vec<(u32, u32)>,
    has_callers: Vec<bool>,
    hooked: HookedOpcodes,
    drafts: Vec<(usize, Draft, usize)>,
}

/// A panic is a fault of the optimizer's, which costs only this function unless the user asked to hear of it.
fn guarded<T>(options: &Options, oplines: u32, work: impl FnOnce() -> T) -> Result<T, Skip> {
    let outcome = catch_unwind(AssertUnwindSafe(|| budget::within(oplines, work)));
    outcome.unwrap_or_else(|_| if options.verify { std::process::abort() } else { Err(Skip::Panic) })
}

impl<'d, 'a> Driver<'d, 'a> {
    fn new(script: &'a Script, world: &'d World<'a>, options: &'d Options, report: &'d mut Report) -> Self {
        let count = script.functions().len();
        let mut driver = Self {
            world,
            options,
            report,
            functions: Vec::with_capacity(count),
            calls: Vec::new(),
            has_callers: vec![false; count],
            hooked: HookedOpcodes::now(),
            drafts: Vec::with_capacity(count),
        };
        for (index, source) in (0..).zip(script.functions()) {
            let prepared = guarded(options, source.op_count(), || driver.prepare(index, source)).flatten();
            driver.functions.push(prepared.map_err(|reason| driver.report.skipped[reason as usize] += 1).ok());
        }
        driver
    }

    fn prepare(&mut self, index: u32, source: OpArray<'a>) -> Result<(Code<'a>, Pipeline<'d, 'a>), Skip> {
        if source.op_count() > MOST_OPLINES {
            return Err(Skip::TooLarge);
        }
        let mut code = read(source).ok_or(Skip::UnknownOpcode)?;
        self.check_hooks(&code)?;
        let mut pipeline = Pipeline::new(self.world, self.options);
        self.calls.extend(pipeline.prepare(&mut code).into_iter().map(|callee| (index, callee)));
        Ok((code, pipeline))
    }

    /// Another extension's handler must run just where it would have, and may do what the opcode table does not say.
    fn check_hooks(&self, code: &Code) -> Result<(), Skip> {
        if self.hooked.include_any(code.insts.iter().map(|inst| inst.opcode)) {
            Err(Skip::HookedOpcode)
        } else {
            Ok(())
        }
    }

    fn run(mut self) -> Vec<(usize, Draft, usize)> {
        let count = self.functions.len();
        self.calls.iter().for_each(|&(_, callee)| self.has_callers[callee as usize] = true);
        for_each_component(count, &Lists::group(count, &self.calls), |members, is_recursive| {
            let functions = members.iter().filter_map(|&member| self.functions[member as usize].as_ref());
            let oplines = functions.map(|(code, _)| code.source.op_count());
            if is_recursive && guarded(self.options, oplines.sum(), || self.infer_recursion(members)) != Ok(true) {
                members.iter().for_each(|&member| self.world.summaries[member as usize].set(Summary::default()));
            }
            members.iter().for_each(|&member| self.finish(member as usize));
        });
        self.drafts
    }

    /// Lets the undeclared return types in a cycle of calls grow from nothing. Says whether they settled.
    fn infer_recursion(&self, members: &[u32]) -> bool {
        let undeclared = members.iter().filter_map(|&member| {
            Some((&self.world.summaries[member as usize], &self.functions[member as usize].as_ref()?.0))
        });
        let undeclared: Vec<_> =
            undeclared.filter(|(_, code)| code.source.callable().return_type().is_none()).collect();
        for (summary, _) in &undeclared {
            summary.set(Summary { returns: Some(Fact::NOTHING), constant: None });
        }
        (0..RECURSION_ROUNDS).any(|_| {
            let mut has_settled = true;
            for &(summary, code) in &undeclared {
                let old = summary.get().returns.unwrap_or(Fact::ANY);
                if !old.join(Fact::ANY).has_grown_from(old) {
                    continue;
                }
                let analysis = Analysis::of(code, self.world, has_dynamic_locals(code), None);
                let new =
                    old.join(Typed { code, world: self.world, analysis: &analysis }.returned().unwrap_or(Fact::ANY));
                has_settled &= !new.has_grown_from(old);
                summary.set(Summary { returns: Some(new), constant: None });
            }
            has_settled
        })
    }

    fn finish(&mut self, index: usize) {
        let Some((mut code, mut pipeline)) = self.functions[index].take() else { return };
        let finished = guarded(self.options, code.source.op_count(), || {
            let mut summary = pipeline.finish(&mut code, self.has_callers[index]);
            if has_outgrown_its_callers(&code) {
                code = read(code.source).expect("the function has been read before");
                pipeline = Pipeline::new(self.world, self.options);
                pipeline.disabled = pipeline.disabled.with(Pass::Escape).with(Pass::Jumps);
                pipeline.prepare(&mut code);
                summary = pipeline.finish(&mut code, self.has_callers[index]);
            }
            self.check_hooks(&code)?;
            Ok((summary, emit::draft(&code, observer_temporaries())))
        });
        let (summary, draft) = match finished.flatten() {
            Ok(finished) => finished,
            Err(reason) => return self.report.skipped[reason as usize] += 1,
        };
        self.world.summaries[index].set(summary);
        self.drafts.push((index, draft, (self.options.remember)(code.source, &pipeline.changes)));
        self.report.functions += 1;
        self.report.oplines_before += u64::from(code.source.op_count());
        self.report.oplines_after += code.insts.len() as u64;
        self.report.changes.iter_mut().zip(pipeline.changes).for_each(|(total, changes)| *total += u64::from(changes));
    }
}

fn read(source: OpArray) -> Option<Code> {
    Code::read(source).map(|code| Code { slot_count: code.slot_count - observer_temporaries(), ..code })
}

/// `INIT_FCALL` holds its callee's frame size, and preloading leaves some callers in units of their own. So the two
/// passes that add slots must not leave a function with more than it had.
fn has_outgrown_its_callers(code: &Code) -> bool {
    let old_count = code.source.variable_count() + code.source.raw().T;
    code.slot_count + observer_temporaries() > old_count && hoisted_name(code.source).is_some()
}

fn observer_temporaries() -> u32 {
    calls_are_observed().into()
}
