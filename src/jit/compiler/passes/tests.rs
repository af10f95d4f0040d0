//! Each pass on a small graph, the verifier on broken ones, and ranges against real arithmetic.

use super::pipeline::Pass;
use super::ranges::Range;
use super::{blocks, numbering, params, select, sweep};
use crate::jit::ir::{Bank, Callee, Cond, FloatOp, Heap, Helper, IntOp, Op, Order, Reason, Relation, Sketch, verify};
use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::sample::select as one_of;
use proptest::test_runner::RngSeed;

fn after(mut ir: Sketch, pass: Pass) -> String {
    verify(&ir.graph).expect("the input is valid");
    let order = Order::of(&ir.graph);
    pass(&mut ir.graph, &order);
    verify(&ir.graph).expect("the pass keeps the graph valid");
    ir.graph.to_string()
}

fn fault(ir: Sketch) -> String {
    verify(&ir.graph).expect_err("the graph is broken")
}

#[test]
fn numbering_shares_a_cache_look_up_unless_its_answer_may_have_changed() {
    let (mut ir, [base, subject]) = Sketch::new();
    for heap in [Heap::WHEREABOUTS, Heap::TABLES, Heap::SLOT] {
        let cache = ir.emit(Op::Cached(Helper::RunTimeCache, 8), &[base, subject]);
        let function = ir.emit(Op::Cached(Helper::FindFunction, 0), &[cache, subject]);
        ir.store(base, 0, heap, function);
    }
    ir.emit(Op::Return(false), &[]);
    assert_snapshot!(after(ir, numbering::run), @r"
    b0():
      v1 = Load(Word+0) frame
      v2 = Load(Word+16) frame
      v3 = Cached(RunTimeCache, 8) v1, v2
      v4 = Cached(FindFunction, 0) v3, v2
      Store(Word+0) v1, v4
      Store(Word+0) v1, v4
      v10 = Cached(FindFunction, 0) v3, v2
      Store(Word+0) v1, v10
      Return(false)
    ");
}

#[test]
fn blocks_turns_branches_to_bare_exits_into_guards() {
    let (mut ir, [left, right]) = Sketch::new();
    let [less, rest] = ir.branch(Relation::Less, left, right);
    ir.at(less).exit(&[left]);
    let [equal, other] = ir.at(rest).branch(Relation::Equal, left, right);
    ir.at(other).exit(&[right]);
    ir.at(equal).emit(Op::Return(false), &[]);
    assert_snapshot!(after(ir, blocks::simplify), @r"
    b0():
      v1 = Load(Word+0) frame
      v2 = Load(Word+16) frame
      Guard(!Less) v1, v2 [End: v1]
      Guard(Equal) v1, v2 [End: v2]
      Return(false)
    ");
}

#[test]
fn blocks_keeps_an_exit_with_an_effect_and_a_join() {
    let (mut ir, [left, right]) = Sketch::new();
    let [less, rest] = ir.branch(Relation::Less, left, right);
    ir.at(less).store(left, 0, Heap::ELEMENT, right);
    ir.exit(&[]);
    let (arms, [join]) = (ir.at(rest).branch(Relation::Equal, left, right), ir.blocks());
    arms.into_iter().for_each(|arm| ir.at(arm).jump(join, &[]));
    ir.at(join).exit(&[]);
    assert_snapshot!(after(ir, blocks::simplify), @r"
    b0():
      v1 = Load(Word+0) frame
      v2 = Load(Word+16) frame
      Branch(Less) v1, v2 -> b1, b2
    b1():
      Store(Word+0) v1, v2
      Exit [End]
    b2():
      Branch(Equal) v1, v2 -> b3, b4
    b3():
      Jump -> b5
    b4():
      Jump -> b5
    b5():
      Exit [End]
    ");
}

#[test]
fn params_drops_what_a_loop_never_changes() {
    let (mut ir, [start, limit]) = Sketch::new();
    let [header] = ir.blocks();
    let [counter, bound] = ir.params(header);
    ir.jump(header, &[start, limit]);
    let [body, done] = ir.at(header).branch(Relation::Less, counter, bound);
    let next = ir.at(body).checked_add(counter, bound);
    ir.jump(header, &[next, bound]);
    ir.at(done).exit(&[counter, bound]);
    assert_snapshot!(after(ir, params::remove_redundant), @r"
    b0():
      v1 = Load(Word+0) frame
      v2 = Load(Word+16) frame
      Jump v1 -> b1
    b1(v3):
      Branch(Less) v3, v2 -> b2, b3
    b2():
      v7 = Checked(Add) v3, v2 [Overflow]
      Jump v7 -> b1
    b3():
      Exit [End: v3, v2]
    ");
}

#[test]
fn numbering_shares_only_what_dominates() {
    let (mut ir, [left, right]) = Sketch::new();
    ir.emit(Op::Int(IntOp::Xor), &[left, right]);
    for arm in ir.branch(Relation::Less, left, right) {
        let shared = ir.at(arm).emit(Op::Int(IntOp::Xor), &[left, right]);
        let own = ir.emit(Op::Int(IntOp::Or), &[left, right]);
        ir.exit(&[shared, own]);
    }
    assert_snapshot!(after(ir, numbering::run), @r"
    b0():
      v1 = Load(Word+0) frame
      v2 = Load(Word+16) frame
      v3 = Int(Xor) v1, v2
      Branch(Less) v1, v2 -> b1, b2
    b1():
      v6 = Int(Or) v1, v2
      Exit [End: v3, v6]
    b2():
      v10 = Int(Or) v1, v2
      Exit [End: v3, v10]
    ");
}

#[test]
fn numbering_reloads_only_after_a_write_of_the_same_class() {
    let (mut ir, [object, other]) = Sketch::new();
    let first = ir.load(object, 40, Heap::property(0));
    ir.store(other, 56, Heap::property(1), first);
    let same = ir.load(object, 40, Heap::property(0));
    ir.store(other, 40, Heap::property(0), other);
    let aliased = ir.load(object, 40, Heap::property(0));
    ir.emit(Op::Step(1), &[]);
    let after_handler = ir.load(object, 40, Heap::property(0));
    let polls = [(); 2].map(|()| ir.load(other, 0, Heap::VOLATILE));
    ir.exit(&[first, same, aliased, after_handler, polls[0], polls[1]]);
    assert_snapshot!(after(ir, numbering::run), @r"
    b0():
      v1 = Load(Word+0) frame
      v2 = Load(Word+16) frame
      v3 = Load(Word+40) v1
      Store(Word+56) v2, v3
      Store(Word+40) v2, v2
      v7 = Load(Word+40) v1
      Step(1)
      v9 = Load(Word+40) v1
      v10 = Load(Word+0) v2
      v11 = Load(Word+0) v2
      Exit [End: v3, v3, v7, v9, v10, v11]
    ");
}

#[test]
fn numbering_forwards_a_store_until_one_arm_may_overwrite_it() {
    let (mut ir, [array, other, stored]) = Sketch::new();
    ir.store(array, 0, Heap::ELEMENT, stored);
    let forwarded = ir.load(array, 0, Heap::ELEMENT);
    let ([writes, idles], [join]) = (ir.branch(Relation::Less, stored, other), ir.blocks());
    ir.at(writes).store(other, 0, Heap::ELEMENT, other);
    ir.jump(join, &[]);
    ir.at(idles).jump(join, &[]);
    let reloaded = ir.at(join).load(array, 0, Heap::ELEMENT);
    ir.exit(&[forwarded, reloaded]);
    assert_snapshot!(after(ir, numbering::run), @r"
    b0():
      v1 = Load(Word+0) frame
      v2 = Load(Word+16) frame
      v3 = Load(Word+32) frame
      Store(Word+0) v1, v3
      Branch(Less) v3, v2 -> b1, b2
    b1():
      Store(Word+0) v2, v2
      Jump -> b3
    b2():
      Jump -> b3
    b3():
      v10 = Load(Word+0) v1
      Exit [End: v3, v10]
    ");
}

#[test]
fn numbering_takes_invariant_loads_out_of_a_peeled_loop() {
    let (mut ir, [object, other]) = Sketch::new();
    let [header] = ir.blocks();
    let loads = |ir: &mut Sketch| [0, 1].map(|index| ir.load(object, 40 + 16 * index as i32, Heap::property(index)));
    loads(&mut ir);
    ir.jump(header, &[]);
    let [invariant, written] = loads(ir.at(header));
    let sum = ir.checked_add(invariant, written);
    ir.store(other, 56, Heap::property(1), sum);
    ir.jump(header, &[]);
    assert_snapshot!(after(ir, numbering::run), @r"
    b0():
      v1 = Load(Word+0) frame
      v2 = Load(Word+16) frame
      v3 = Load(Word+40) v1
      v4 = Load(Word+56) v1
      Jump -> b1
    b1():
      v7 = Load(Word+56) v1
      v8 = Checked(Add) v3, v7 [Overflow]
      Store(Word+56) v2, v8
      Jump -> b1
    ");
}

#[test]
fn numbering_drops_guards_and_branches_that_are_implied() {
    let (mut ir, [value, tag]) = Sketch::new();
    let [five, ten, twenty] = ir.ints([5, 10, 20]);
    ir.guard(Relation::HasType, tag, five);
    ir.guard(Relation::HasType, tag, five);
    [ten, twenty, five].into_iter().for_each(|limit| ir.guard(Relation::Less, value, limit));
    let [always, never] = ir.branch(Relation::Less, value, ten);
    ir.at(always).exit(&[value]);
    ir.at(never).exit(&[tag]);
    assert_snapshot!(after(ir, numbering::run), @r"
    b0():
      v1 = Load(Word+0) frame
      v2 = Load(Word+16) frame
      Guard(HasType) v2, 5 [Value]
      Guard(Less) v1, 10 [Value]
      Guard(Less) v1, 5 [Value]
      Jump -> b1
    b1():
      Exit [End: v1]
    ");
}

/// `for ($i = $start; $i < $length; $i += $step) $list[$i];`
fn counted_loop(start: i64, step: i64) -> Sketch {
    let (mut ir, [length]) = Sketch::new();
    let ([start, step], [header]) = (ir.ints([start, step]), ir.blocks());
    let [index] = ir.params(header);
    ir.jump(header, &[start]);
    let [body, done] = ir.at(header).branch(Relation::Less, index, length);
    ir.at(body).guard(Relation::Below, index, length);
    let next = ir.checked_add(index, step);
    ir.jump(header, &[next]);
    ir.at(done).exit(&[]);
    ir
}

#[test]
fn numbering_drops_the_bounds_and_overflow_checks_of_a_counter() {
    assert_snapshot!(after(counted_loop(0, 1), numbering::run), @r"
    b0():
      v1 = Load(Word+0) frame
      Jump 0 -> b1
    b1(v4):
      Branch(Less) v4, v1 -> b2, b3
    b2():
      v8 = Int(Add) v4, 1
      Jump v8 -> b1
    b3():
      Exit [End]
    ");
}

#[test]
fn numbering_keeps_them_for_a_negative_start_and_a_longer_step() {
    assert_snapshot!(after(counted_loop(-1, 2), numbering::run), @r"
    b0():
      v1 = Load(Word+0) frame
      Jump -1 -> b1
    b1(v4):
      Branch(Less) v4, v1 -> b2, b3
    b2():
      Guard(Below) v4, v1 [Value]
      v9 = Checked(Add) v4, 2 [Overflow]
      Jump v9 -> b1
    b3():
      Exit [End]
    ");
}

#[test]
fn sweep_keeps_effects_checks_and_what_snapshots_hold() {
    let (mut ir, [object, _unused]) = Sketch::new();
    let [header] = ir.blocks();
    let [dead, held] = ir.params(header);
    let loaded = ir.load(object, 40, Heap::property(0));
    ir.jump(header, &[object, loaded]);
    let only_feeds_itself = ir.at(header).emit(Op::Int(IntOp::Add), &[dead, object]);
    ir.exiting(Op::Checked(IntOp::Mul), &[object, object], Reason::Overflow, &[held]);
    ir.emit(Op::AddRef, &[object, object]);
    ir.jump(header, &[only_feeds_itself, object]);
    assert_snapshot!(after(ir, sweep::run), @r"
    b0():
      v1 = Load(Word+0) frame
      v5 = Load(Word+40) v1
      Jump v5 -> b1
    b1(v4):
      v8 = Checked(Mul) v1, v1 [Overflow: v4]
      AddRef v1, v1
      Jump v1 -> b1
    ");
}

#[test]
fn select_moves_floats_directly_unless_their_bits_are_used() {
    let (mut ir, [array]) = Sketch::new();
    let words = [0, 16].map(|offset| ir.load(array, offset, Heap::ELEMENT));
    let floats = words.map(|word| ir.emit(Op::FloatFromBits, &[word]));
    let sum = ir.emit(Op::Float(FloatOp::Add), &floats);
    let bits = ir.emit(Op::FloatBits, &[sum]);
    ir.store(array, 0, Heap::ELEMENT, bits);
    ir.exit(&[words[1]]);
    assert_snapshot!(after(ir, select::run), @r"
    b0():
      v1 = Load(Word+0) frame
      v2 = Load(Float+0) v1
      v3 = Load(Word+16) v1
      v5 = FloatFromBits v3
      v6 = Float(Add) v2, v5
      Store(Float+0) v1, v6
      Exit [End: v3]
    ");
}

#[test]
fn select_fuses_a_load_with_its_only_test_but_not_across_a_write() {
    let (mut ir, [object, class]) = Sketch::new();
    let fused = ir.load(object, 16, Heap::NONE);
    ir.guard(Relation::Equal, fused, class);
    let overwritten = ir.load(object, 40, Heap::property(0));
    ir.store(object, 40, Heap::property(0), class);
    ir.guard(Relation::Equal, overwritten, class);
    let used_again = ir.load(object, 56, Heap::property(1));
    ir.guard(Relation::Equal, used_again, class);
    ir.exit(&[used_again]);
    assert_snapshot!(after(ir, select::run), @r"
    b0():
      v1 = Load(Word+0) frame
      v2 = Load(Word+16) frame
      Guard(Equal Word+16) v1, v2 [Value]
      v6 = Load(Word+40) v1
      Store(Word+40) v1, v2
      Guard(Equal) v6, v2 [Value]
      v9 = Load(Word+56) v1
      Guard(Equal) v9, v2 [Value]
      Exit [End: v9]
    ");
}

#[test]
fn select_puts_a_jumps_constants_in_registers() {
    assert_snapshot!(after(counted_loop(0, 1), select::run), @r"
    b0():
      v1 = Load(Word+0) frame
      v11 = Copy(Int) 0
      Jump v11 -> b1
    b1(v4):
      Branch(Less) v4, v1 -> b2, b3
    b2():
      Guard(Below) v4, v1 [Value]
      v8 = Checked(Add) v4, 1 [Overflow]
      Jump v8 -> b1
    b3():
      Exit [End]
    ");
}

#[test]
fn verify_rejects_a_use_that_its_definition_does_not_dominate() {
    let (mut ir, [left, right]) = Sketch::new();
    let ([defines, skips], [join]) = (ir.branch(Relation::Less, left, right), ir.blocks());
    let sum = ir.at(defines).checked_add(left, right);
    ir.jump(join, &[]);
    ir.at(skips).jump(join, &[]);
    ir.at(join).exit(&[sum]);
    assert_snapshot!(fault(ir), @"v8 in b3 uses v4, which is not defined there");
}

#[test]
fn verify_rejects_a_check_without_a_snapshot() {
    let (mut ir, [value]) = Sketch::new();
    ir.emit(Op::Checked(IntOp::Add), &[value, value]);
    ir.exit(&[]);
    assert_snapshot!(fault(ir), @"v2 needs a snapshot exactly if it exits");
}

#[test]
fn verify_rejects_an_argument_of_the_wrong_bank() {
    let (mut ir, [value]) = Sketch::new();
    let [target] = ir.blocks();
    ir.graph.add_param(target, Bank::Float);
    ir.jump(target, &[value]);
    ir.at(target).exit(&[]);
    assert_snapshot!(fault(ir), @"b0 does not end as its successors need");
}

#[test]
fn verify_rejects_a_loop_with_two_entries() {
    let (mut ir, [left, right]) = Sketch::new();
    let (arms, cycle) = (ir.branch(Relation::Less, left, right), ir.blocks::<2>());
    for side in 0..2 {
        ir.at(arms[side]).jump(cycle[side], &[]);
        ir.at(cycle[side]).jump(cycle[1 - side], &[]);
    }
    assert_snapshot!(fault(ir), @"the loop at b4 has a second entry");
}

#[test]
fn verify_rejects_a_value_that_lives_across_a_php_call() {
    let (mut ir, [value]) = Sketch::new();
    ir.emit(Op::CallPhp(Callee::Own(true)), &[]);
    ir.exit(&[value]);
    assert_snapshot!(fault(ir), @"{v1} live across v2");
}

const INT_OPS: [IntOp; 10] = {
    use IntOp::*;
    [Add, Sub, Mul, And, Or, Xor, Shl, Sar, Div, Mod]
};

/// Mostly near the places where arithmetic changes its behaviour.
fn number() -> impl Strategy<Value = i64> {
    let landmark = one_of(vec![i64::MIN, i32::MIN.into(), 0, 64, i32::MAX.into(), 3_037_000_500, i64::MAX]);
    prop_oneof![4 => -4..5_i64, 4 => (landmark, -2..3_i64).prop_map(|(near, by)| near.saturating_add(by)), 1 => any::<i64>()]
}

/// A range, and one of its members.
fn member() -> impl Strategy<Value = (Range, i64)> {
    ([number(), number(), number()], 0..3_usize).prop_map(|(mut numbers, index)| {
        numbers.sort_unstable();
        (Range::new(numbers[0], numbers[2]), numbers[index])
    })
}

fn contains(range: Range, number: i64) -> bool {
    (range.low..=range.high).contains(&number)
}

fn conditions() -> impl Iterator<Item = Cond> {
    let overflows = [IntOp::Add, IntOp::Sub, IntOp::Mul].map(Relation::Overflows);
    let relations = [Relation::Equal, Relation::Less, Relation::Below, Relation::AnyBits].into_iter().chain(overflows);
    relations.flat_map(|relation| [true, false].map(|holds| Cond { relation, holds }))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_result_lies_in_its_range((lefts, left) in member(), (rights, right) in member()) {
        let is_defined = |op: &IntOp| !matches!((op, right), (IntOp::Div | IntOp::Mod, 0 | -1));
        for op in INT_OPS.into_iter().filter(is_defined) {
            if let Some(range) = lefts.apply(op, rights) {
                prop_assert!(op.checked(left, right).is_some_and(|result| contains(range, result)), "{op:?}");
            }
        }
    }

    #[test]
    fn a_decision_holds_for_every_member((lefts, left) in member(), (rights, right) in member()) {
        for cond in conditions() {
            prop_assert_ne!(lefts.decide(cond, rights), Some(!cond.evaluate(left, right)), "{}", cond);
        }
    }

    #[test]
    fn an_assumption_keeps_the_members_that_meet_it((lefts, left) in member(), (rights, right) in member()) {
        for cond in conditions().filter(|cond| cond.evaluate(left, right)) {
            let (lefts, rights) = lefts.assume(cond, rights);
            prop_assert!(contains(lefts, left) && contains(rights, right), "{cond}");
        }
    }
}

/// The properties above would also hold of ranges that knew nothing.
#[test]
fn ranges_are_tight() {
    let (digit, byte) = (Range::new(0, 9), Range::new(0, 255));
    assert_eq!(digit.apply(IntOp::Sub, byte), Some(Range::new(-255, 9)));
    assert_eq!(Range::ALL.apply(IntOp::And, byte), Some(byte));
    assert_eq!(Range::ALL.apply(IntOp::Mod, Range::new(10, 10)), Some(Range::new(-9, 9)));
    assert_eq!(digit.decide(Relation::Below.into(), Range::new(10, 20)), Some(true));
    assert_eq!(Range::ALL.assume(Relation::Below.into(), digit), (Range::new(0, 8), Range::new(1, 9)));
}
