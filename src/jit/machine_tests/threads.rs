//! What is a thread's own: the word behind the thread pointer, and the symbols that count from it.

use super::program::Outcome::Finished;
use super::program::{Program, Setting};
use super::world::{World, install, reserve};
use crate::ffi::threads;
use crate::jit::abi::{Original, Role, STUB_SIZE};
use crate::jit::compiler::cpu::Assembler as Cpu;
use crate::jit::compiler::lower;
use crate::jit::compiler::machine::MacroAssembler;
use crate::jit::ir::{Access, EnginePart, Heap, IntOp, Op, Reason, Sketch, Symbol, ThreadPart, Width, verify};
use std::cell::Cell;

const WORD: Access = Access { width: Width::Word, offset: 8, heap: Heap::SCRATCH };

#[test]
fn the_same_code_reads_each_threads_own_word() {
    thread_local! {
        static OWN: Cell<usize> = const { Cell::new(0) };
    }
    let offset = OWN.with(Cell::as_ptr).addr().wrapping_sub(threads::pointer()) as i32;
    for register in [Cpu::A, Cpu::B].into_iter().chain(Cpu::SPARE) {
        let address = reserve(1 << 16);
        let mut a = Cpu::new(address);
        a.load_thread_word(register, offset);
        a.copy(Cpu::A, register);
        a.return_from_routine();
        install(address, &a.finish());
        // SAFETY: that code was just written, and clobbers only what a C function may.
        let read: extern "C" fn() -> usize = unsafe { std::mem::transmute(address) };
        let read_after_setting = move |word| {
            OWN.set(word);
            read()
        };
        let (own, other) = (read_after_setting(7), std::thread::spawn(move || read_after_setting(9)).join().unwrap());
        assert_eq!((own, other, read()), (7, 9, 7));
    }
}

#[test]
fn a_threads_symbols_are_bases_and_its_globals_a_value() {
    let world = World::new();
    let places = [
        (Symbol::Engine(EnginePart::Globals), world.globals),
        (Symbol::Engine(EnginePart::RequestTable), world.request_table),
        (Symbol::Thread(ThreadPart::Scratch), world.thread_part(ThreadPart::Scratch)),
        (Symbol::Thread(ThreadPart::Memo), world.thread_part(ThreadPart::Memo)),
    ];
    for (setting, (symbol, address)) in Setting::all().flat_map(|setting| places.map(|place| (setting, place))) {
        let mut program = Program::new(&world, setting);
        let (base, wide) = (program.ir.graph.address(symbol), program.ir.graph.int(i64::MIN + 5));
        let old = program.ir.emit(Op::Load(WORD), &[base]);
        program.ir.emit(Op::Store(WORD), &[base, wide]);
        let sum = [program.ir.graph.address(places[0].0), program.ir.graph.int(48)];
        let inside_globals = program.ir.emit(Op::Int(IntOp::Add), &sum);
        world.set(address, WORD.offset, 77);
        assert_eq!(program.finish(&[old, inside_globals]).run(&[]), Finished(vec![77, world.globals as i64 + 48]));
        assert_eq!(world.get(address, WORD.offset), i64::MIN + 5);
    }
}

#[test]
fn the_verifier_lets_no_threads_address_escape() {
    for (symbol, is_held) in [(Symbol::Thread(ThreadPart::Scratch), false), (Symbol::Engine(EnginePart::Globals), true)]
    {
        let (mut ir, [base]) = Sketch::new();
        let address = ir.graph.address(symbol);
        ir.emit(Op::Store(WORD), &[base, address]);
        ir.exiting(Op::Exit, &[], Reason::Value, &[if is_held { address } else { base }]);
        assert!(verify(&ir.graph).is_err_and(|error| error.contains("takes a thread's address")), "{symbol}");
    }
}

#[test]
fn a_counting_stub_fits_its_size() {
    let world = World::new();
    let original = world.allocate(size_of::<Original>());
    // SAFETY: it is valid when zeroed.
    let originals = unsafe { std::slice::from_raw_parts(original as *const Original, 1) };
    let addresses = &|symbol| world.address_of(symbol);
    let code = lower::stubs::<Cpu>(addresses, world.far() - (4 << 30), Role::CountsCalls, originals, Some(4_294_968));
    assert_eq!(code.len(), STUB_SIZE);
}
