//! Pushes, sets up and pops VM frames.
//!
//! A caller gives a frame its function, `$this`, arguments, caller and result, and puts it in `FRAME`; `checked_flag`
//! says whether the arguments are checked. The callee's prologue does the rest.

use super::writer::{Addresses, Writer};
use crate::ffi::layout::{self, frame, function, globals, zval};
use crate::ffi::{OpArray, RequestPointer, Slot, sys};
use crate::jit::abi::{EntryHeader, NativeFrame, RegionState};
use crate::jit::compiler::machine::Location::{self, Constant, Int};
use crate::jit::compiler::machine::Memory::{self, Based, Indexed};
use crate::jit::compiler::machine::{Condition, MacroAssembler, Merge, RETURN_PAIR_SIZE, Register, Target};
use crate::jit::ir::Width::{Bits32, Byte, Word};
use crate::jit::ir::{EnginePart, IntOp, Request, Routine, Symbol};

const ZVAL_SHIFT: Location = Constant(layout::ZVAL_SIZE.ilog2() as i64);

/// What a prologue needs to know of its function.
#[derive(Clone, Copy)]
pub struct Prologue {
    pub parameters: u32,
    pub required: u32,
    pub variables: u32,
    /// The address of the first opline after the parameters.
    pub entry: usize,
    pub cache: CachePlace,
}

/// Where the request's table has a function's run-time cache. Copies of a function share its code, but each keeps its
/// cache in its own way.
#[derive(Clone, Copy)]
pub enum CachePlace {
    /// For every frame that comes here.
    Always(i32),
    /// For the frames of the copy at this address. Knowing that spares them a look into it.
    For {
        function: usize,
        offset: i32,
    },
    Unknown,
}

impl Prologue {
    /// `is_shared`: every request finds this copy of the function at its address.
    pub fn of(function: OpArray<'static>, has_one_scope: bool, is_shared: bool, addresses: Addresses) -> Self {
        let (callable, parameters) = (function.callable(), function.callable().parameter_count());
        let cache = match callable.run_time_cache() {
            RequestPointer::InTable(offset) if has_one_scope => CachePlace::Always(offset),
            RequestPointer::InTable(offset) if is_shared => {
                CachePlace::For { function: addresses(Symbol::Function(callable)), offset }
            }
            _ => CachePlace::Unknown,
        };
        let entry = addresses(Symbol::Opline(function, parameters));
        Self { parameters, required: callable.required_count(), variables: function.variable_count(), entry, cache }
    }
}

pub const fn checked_flag<M: MacroAssembler>() -> Register {
    M::ARGUMENTS[3]
}

/// Where an entry opline's handler keeps the address that calls go to. Puts the handler in `A`.
pub fn start_of<M: MacroAssembler>(w: &mut Writer<M>, entry: Location) -> Memory {
    let handler = w.a.field(entry, layout::op::HANDLER);
    w.a.load(Word, M::A, handler);
    Based(M::A, EntryHeader::START_OFFSET)
}

/// The runtime's `open_frame`, for one function. Clobbers every allocatable register. Jumps to `body` if the arguments
/// are checked, and else runs on into the code that checks them.
pub fn prologue<M: MacroAssembler>(w: &mut Writer<M>, function: Prologue, region: &RegionState, body: Target) {
    let (entry, is_shallow, fits) = (Location::address(function.entry), w.a.label(), w.a.label());
    let too_deep = w.out_of_line(move |w| {
        w.a.address(M::STACK, Based(M::NATIVE_FRAME, -RETURN_PAIR_SIZE));
        w.a.jump(is_shallow);
    });
    let misfit = w.nearby(move |w| {
        w.call_routine(Routine::FitFrame);
        w.a.jump(fits);
    });
    let replaced = w.out_of_line(move |w| {
        let start = start_of(w, entry);
        w.a.jump_through(start);
    });
    w.a.jump_if(!Condition::is(Byte, Memory::at(region.is_replaced.as_ptr().addr()), 0), replaced);
    w.a.jump_if(Condition::below(Int(M::STACK), Based(M::NATIVE_FRAME, NativeFrame::RETURN_LIMIT)), too_deep);
    w.a.bind(is_shallow);
    // A fatal error may look at it before the code has saved another.
    w.a.store(Word, Based(M::FRAME, frame::OPLINE), entry);
    w.store_word(w.global(globals::CURRENT_FRAME), M::FRAME);
    load_run_time_cache(w, function.cache);
    w.store_word(Based(M::FRAME, frame::RUN_TIME_CACHE), M::A);
    w.a.jump_if(Condition::is_null(Int(M::A)), misfit);
    fit_arguments(w, function, misfit);
    w.a.bind(fits);
    const { assert!(sys::IS_UNDEF == 0) };
    w.a.set(M::A, Constant(0));
    w.store_word(Based(M::FRAME, frame::CALL), M::A);
    for variable in function.parameters..function.variables {
        w.a.store(Bits32, tag_of::<M>(variable), Int(M::A));
    }
    if function.parameters != 0 {
        w.a.jump_if(!Condition::is_null(Int(checked_flag::<M>())), body);
    }
}

/// Jumps to `misfit` unless there is an argument for each parameter, or only a few optional ones lack theirs. Those it
/// makes undefined. Clobbers `B`.
fn fit_arguments<M: MacroAssembler>(w: &mut Writer<M>, function: Prologue, misfit: Target) {
    const MOST_OPTIONAL: usize = 3;
    let (count, optional) = (Based(M::FRAME, frame::ARG_COUNT), function.required..function.parameters);
    if !(1..=MOST_OPTIONAL).contains(&optional.len()) {
        return w.a.jump_if(!Condition::is(Bits32, count, function.parameters), misfit);
    }
    let has_more_than = |number: u32| Condition::below(Constant(number.into()), Int(M::B));
    w.a.load(Bits32, M::B, count);
    w.a.jump_if(has_more_than(function.parameters), misfit);
    if let Some(too_few) = function.required.checked_sub(1) {
        w.a.jump_if(!has_more_than(too_few), misfit);
    }
    for parameter in optional {
        let is_given = w.a.skip_if(has_more_than(parameter));
        w.a.store(Bits32, tag_of::<M>(parameter), Constant(sys::IS_UNDEF.into()));
        w.a.land(is_given);
    }
}

fn tag_of<M: MacroAssembler>(variable: u32) -> Memory {
    Based(M::FRAME, Slot(variable).frame_offset() as i32 + zval::TAG)
}

/// Into `A`. It is null until the request has set it up. Clobbers `B`.
fn load_run_time_cache<M: MacroAssembler>(w: &mut Writer<M>, place: CachePlace) {
    match place {
        CachePlace::Always(offset) => {
            let table = request_table(w);
            w.a.load(Word, M::A, table);
            w.load_word(M::A, M::A, offset);
        }
        CachePlace::For { function, offset } => {
            let done = w.a.label();
            let other_copy = w.nearby(move |w| {
                load_any_run_time_cache(w);
                w.a.jump(done);
            });
            w.a.jump_if(!Condition::equal(Based(M::FRAME, frame::FUNCTION), Location::address(function)), other_copy);
            load_run_time_cache(w, CachePlace::Always(offset));
            w.a.bind(done);
        }
        CachePlace::Unknown => load_any_run_time_cache(w),
    }
}

/// May put its base in `B`.
fn request_table<M: MacroAssembler>(w: &mut Writer<M>) -> Memory {
    w.per_thread(Symbol::Engine(EnginePart::RequestTable), 0, M::B)
}

fn load_any_run_time_cache<M: MacroAssembler>(w: &mut Writer<M>) {
    let table = request_table(w);
    w.load_word(M::A, M::FRAME, frame::FUNCTION);
    w.load_word(M::A, M::A, function::RUN_TIME_CACHE);
    let in_place = w.a.skip_if(!Condition::has_any(Byte, Int(M::A), RequestPointer::OFFSET_BIT as u32));
    w.a.merge(Merge::Add, Word, M::A, table);
    w.load_word(M::A, M::A, 0);
    w.a.land(in_place);
}

/// `FitFrame` is for a frame with too few or too many arguments, or with no run-time cache in `A`. It clobbers every
/// allocatable register but the `checked_flag`.
pub fn fit_routine<M: MacroAssembler>(w: &mut Writer<M>) {
    let (no_cache, surplus, next) = (w.a.label(), w.a.label(), w.a.label());
    let (end, given) = (M::A, M::B);
    w.begin_routine(Routine::FitFrame);
    w.a.jump_if(Condition::is_null(Int(M::A)), no_cache);
    w.load_word(M::A, M::FRAME, frame::FUNCTION);
    w.a.load(Bits32, end, Based(M::A, function::PARAMETERS));
    w.a.load(Bits32, given, Based(M::FRAME, frame::ARG_COUNT));
    w.a.jump_if(Condition::below(Int(end), Int(given)), surplus);
    // The parameters that got no argument are undefined.
    w.a.update(IntOp::Shl, end, ZVAL_SHIFT);
    w.a.update(IntOp::Shl, given, ZVAL_SHIFT);
    w.a.bind(next);
    w.a.update(IntOp::Sub, end, Constant(layout::ZVAL_SIZE.into()));
    let tag = Indexed(M::FRAME, end, Slot(0).frame_offset() as i32 + zval::TAG);
    w.a.store(Bits32, tag, Constant(sys::IS_UNDEF.into()));
    w.a.jump_if(Condition::below(Int(given), Int(end)), next);
    w.a.return_from_routine();

    let frame = Int(M::FRAME);
    for (label, request) in [(no_cache, Request::OpenFrame { frame }), (surplus, Request::MoveExtraArguments { frame })]
    {
        w.a.bind(label);
        w.a.begin_calls(checked_flag::<M>());
        w.call_c(request);
        w.a.end_calls(checked_flag::<M>());
        w.a.return_from_routine();
    }
}

/// `size` is a constant, or a function. The flags and the number of arguments come as one constant, in the order that
/// the frame has them.
pub fn push<M: MacroAssembler>(w: &mut Writer<M>, to: Register, size: Location, header: Location, opline: Location) {
    let Constant(header) = header else { unreachable!("a call's flags are constant") };
    let (top, end, done) = (w.global(globals::STACK_TOP), M::A, w.a.label());
    let extend = w.out_of_line(move |w| {
        w.a.update(IntOp::Sub, end, Int(to));
        // An out-of-memory error reads the frame's opline, which may never have been set.
        w.a.set(to, opline);
        w.store_word(Based(M::FRAME, frame::OPLINE), to);
        w.call_keeping(Request::ExtendStack { size: Int(end) });
        w.a.copy(to, M::A);
        w.a.store(Word, Based(to, frame::INFO), Constant(header | i64::from(sys::ZEND_CALL_ALLOCATED)));
        w.a.jump(done);
    });
    if let Int(callee) = size {
        // Arguments count twice where they are parameters too, which only leaves a gap.
        let fixed = (sys::ZEND_CALL_FRAME_SLOT as i32 + (header >> u32::BITS) as i32) * layout::ZVAL_SIZE;
        w.a.load(Bits32, end, Based(callee, function::TEMPORARIES));
        let is_builtin = w.a.skip_if(Condition::is(Byte, Based(callee, function::KIND), sys::ZEND_INTERNAL_FUNCTION));
        w.a.merge(Merge::Add, Bits32, end, Based(callee, function::VARIABLES));
        w.a.land(is_builtin);
        w.a.load(Word, to, top);
        w.a.update(IntOp::Shl, end, ZVAL_SHIFT);
        w.a.address(end, Indexed(to, end, fixed));
    } else {
        w.a.load(Word, to, top);
        w.a.address(end, Based(to, size.small().expect("a frame's size is small")));
    }
    w.a.jump_if(Condition::below(w.global(globals::STACK_END), Int(end)), extend);
    w.store_word(top, end);
    w.a.store(Word, Based(to, frame::INFO), Constant(header));
    w.a.bind(done);
}

pub fn pop<M: MacroAssembler>(w: &mut Writer<M>, frame: Location) {
    let (register, done) = (w.a.in_register(frame, M::B), w.a.label());
    let free_page = w.out_of_line(move |w| {
        w.call_keeping(Request::PopFrame { frame: Int(register) });
        w.a.jump(done);
    });
    w.a.jump_if(Condition::has_any(Bits32, Based(register, frame::INFO), sys::ZEND_CALL_ALLOCATED), free_page);
    w.store_word(w.global(globals::STACK_TOP), register);
    w.a.bind(done);
}

pub fn make_current<M: MacroAssembler>(w: &mut Writer<M>, frame: Location) {
    w.a.set(M::FRAME, frame);
    w.store_word(w.global(globals::CURRENT_FRAME), M::FRAME);
}
