//! Which fast path each opcode has. One that is not listed runs through its handler.

use super::names::with_class_loaded;
use super::{
    absent_properties, arguments, arithmetic, array_objects, arrays, branches, builtins, callables, calls, casts,
    clones, closures, comparisons, constants, containers, dynamic_properties, finally, generators, globals, iteration,
    iterators, literals, magic, named_arguments, new_objects, object_maps, output, parameters, properties,
    property_loops, protocols, references, returns, spread, statics, stringables, strings, switches, targets, truth,
    type_checks, unions, updates, variables,
};
use crate::ffi::zend::*;
use crate::ffi::{Operand, sys};
use crate::jit::compiler::model::{Checking, Lowered};
use crate::jit::profile::Port;
use crate::jit::types::Types;

pub fn lower(cx: Checking) -> Lowered {
    if cx.environment().is_hooked(cx.function(), cx.index()) {
        None
    } else {
        // A `foreach` by reference replaces its variable, whatever that is.
        let ports = if cx.op().opcode() == ZEND_FE_FETCH_RW { &[Port::Op1][..] } else { &[Port::Op1, Port::Op2] };
        lower_each_way(cx, ports)
    }
}

/// Lowers the opline both ways for each of these operands that is a variable, and only sometimes a reference.
fn lower_each_way(mut cx: Checking, ports: &[Port]) -> Lowered {
    let [port, rest @ ..] = ports else { return fast_path(&cx)(cx) };
    let (Operand::Cv(slot), true) = (cx.operand(*port), cx.is_sometimes_reference(*port)) else {
        return lower_each_way(cx, rest);
    };
    let variable = cx.variable(slot.0);
    let is_reference = cx.has_type(variable.val, Types::REFERENCE);
    cx.either(is_reference, &|mut cx, is_reference| {
        cx.learn(variable, if is_reference { Types::REFERENCE } else { Types::all() - Types::REFERENCE });
        lower_each_way(cx, rest)
    })
}

/// Whether op1 has only been seen with this type.
fn always_has(cx: &Checking, types: Types) -> bool {
    cx.observed(Port::Op1).is_some_and(|observed| observed.types == types)
}

fn fast_path(cx: &Checking) -> fn(Checking) -> Lowered {
    let expects_fixed_array = || always_has(cx, Types::OBJECT) && containers::expects_fixed_array(cx);
    let expects_object_map = || always_has(cx, Types::OBJECT) && object_maps::is_expected(cx);
    let expects_array_object = || always_has(cx, Types::OBJECT) && array_objects::is_expected(cx);
    match cx.op().opcode() {
        ZEND_NOP => |cx| cx.commit(|_| {}),

        ZEND_ADD if always_has(cx, Types::ARRAY) => unions::unite,
        ZEND_ADD | ZEND_SUB | ZEND_MUL | ZEND_DIV | ZEND_MOD | ZEND_POW => arithmetic::binary,
        ZEND_SL | ZEND_SR | ZEND_BW_OR | ZEND_BW_AND | ZEND_BW_XOR => arithmetic::binary,
        ZEND_BW_NOT => arithmetic::bitwise_not,
        ZEND_PRE_INC | ZEND_PRE_DEC | ZEND_POST_INC | ZEND_POST_DEC | ZEND_ASSIGN_OP => updates::update_variable,
        ZEND_CAST if cx.op().extended_value() == sys::IS_STRING && always_has(cx, Types::OBJECT) => {
            protocols::to_string
        }
        ZEND_CAST => casts::cast,

        ZEND_IS_SMALLER | ZEND_IS_SMALLER_OR_EQUAL | ZEND_SPACESHIP => comparisons::compare,
        ZEND_IS_EQUAL | ZEND_IS_NOT_EQUAL | ZEND_CASE => comparisons::compare,
        ZEND_IS_IDENTICAL | ZEND_IS_NOT_IDENTICAL | ZEND_CASE_STRICT => comparisons::identical,
        ZEND_BOOL | ZEND_BOOL_NOT => truth::truth_value,

        ZEND_JMP => branches::jump,
        ZEND_JMPZ | ZEND_JMPNZ | ZEND_JMPZ_EX | ZEND_JMPNZ_EX => branches::conditional_jump,
        ZEND_JMP_SET => branches::jump_if_set,
        ZEND_COALESCE => branches::coalesce,
        ZEND_JMP_NULL => branches::jump_if_null,
        ZEND_ASSERT_CHECK => branches::jump_unless_asserting,
        ZEND_JMP_FRAMELESS => branches::jump_if_builtin,
        ZEND_SWITCH_LONG | ZEND_SWITCH_STRING | ZEND_MATCH => switches::jump_table,
        ZEND_FAST_CALL => finally::enter,
        ZEND_FAST_RET => finally::leave,

        ZEND_ASSIGN => variables::assign,
        ZEND_QM_ASSIGN => variables::pass_on,
        ZEND_COPY_TMP => variables::copy_temp,
        ZEND_FREE => variables::free,
        ZEND_UNSET_CV => variables::unset,
        ZEND_ISSET_ISEMPTY_CV => variables::isset,
        ZEND_FETCH_THIS => variables::fetch_this,
        ZEND_BIND_GLOBAL => globals::bind,
        ZEND_FETCH_R | ZEND_FETCH_IS => globals::read,
        ZEND_ISSET_ISEMPTY_VAR => globals::isset,
        ZEND_BIND_STATIC | ZEND_BIND_INIT_STATIC_OR_JMP => variables::bind_static,
        ZEND_BIND_LEXICAL => closures::bind_lexical,
        ZEND_ASSIGN_REF => references::assign_reference,
        ZEND_MAKE_REF => references::make_reference,
        ZEND_SEPARATE => references::separate_temp,

        ZEND_FETCH_DIM_R | ZEND_FETCH_DIM_FUNC_ARG if expects_fixed_array() => containers::read_fixed,
        ZEND_ASSIGN_DIM if expects_fixed_array() => containers::assign_fixed,
        ZEND_FETCH_DIM_R | ZEND_FETCH_DIM_IS | ZEND_FETCH_DIM_FUNC_ARG if expects_object_map() => object_maps::read,
        ZEND_ISSET_ISEMPTY_DIM_OBJ if expects_object_map() => object_maps::isset,
        ZEND_ASSIGN_DIM if expects_object_map() => object_maps::assign,
        ZEND_FETCH_DIM_R | ZEND_FETCH_DIM_IS | ZEND_FETCH_DIM_FUNC_ARG if expects_array_object() => array_objects::read,
        ZEND_ISSET_ISEMPTY_DIM_OBJ if expects_array_object() => array_objects::isset,
        ZEND_COUNT if expects_array_object() => array_objects::count,
        ZEND_FETCH_DIM_R | ZEND_FETCH_DIM_FUNC_ARG if always_has(cx, Types::OBJECT) => protocols::offset_get,
        ZEND_ISSET_ISEMPTY_DIM_OBJ if always_has(cx, Types::OBJECT) => protocols::offset_exists,
        ZEND_ASSIGN_DIM if always_has(cx, Types::OBJECT) => protocols::offset_set,
        ZEND_COUNT if always_has(cx, Types::OBJECT) => protocols::count,
        ZEND_ASSIGN_DIM if always_has(cx, Types::STRING) => strings::assign_byte,

        ZEND_FETCH_DIM_FUNC_ARG if arguments::fetches_reference(cx) => arrays::point_to_element,
        ZEND_FETCH_DIM_R | ZEND_FETCH_DIM_IS | ZEND_FETCH_LIST_R | ZEND_FETCH_DIM_FUNC_ARG => arrays::read_element,
        ZEND_FETCH_DIM_W | ZEND_FETCH_DIM_RW | ZEND_FETCH_DIM_UNSET => arrays::point_to_element,
        ZEND_UNSET_DIM => arrays::unset_element,
        ZEND_ISSET_ISEMPTY_DIM_OBJ => arrays::isset_element,
        ZEND_ASSIGN_DIM => arrays::assign_element,
        ZEND_ASSIGN_DIM_OP => arrays::update_element,
        ZEND_IN_ARRAY => arrays::in_set,
        ZEND_INIT_ARRAY | ZEND_ADD_ARRAY_ELEMENT => literals::add_to_literal,
        ZEND_ADD_ARRAY_UNPACK => spread::add_elements,

        ZEND_FE_RESET_R => iteration::begin_foreach,
        ZEND_FE_FETCH_R if always_has(cx, Types::OBJECT) && property_loops::is_expected(cx) => {
            property_loops::next_in_foreach
        }
        ZEND_FE_FETCH_R if always_has(cx, Types::OBJECT) => iterators::next_of_iterator,
        ZEND_FE_FETCH_R => iteration::next_in_foreach,
        ZEND_FE_FETCH_RW => iteration::next_by_reference,
        ZEND_FE_FREE => iteration::end_foreach,
        ZEND_YIELD => generators::yield_value,

        ZEND_FETCH_OBJ_R | ZEND_FETCH_OBJ_IS | ZEND_FETCH_OBJ_FUNC_ARG if dynamic_properties::are_expected(cx) => {
            dynamic_properties::read
        }
        ZEND_ISSET_ISEMPTY_PROP_OBJ if dynamic_properties::are_expected(cx) => dynamic_properties::isset,
        ZEND_ASSIGN_OBJ if dynamic_properties::are_expected(cx) => dynamic_properties::assign,
        ZEND_UNSET_OBJ if dynamic_properties::are_expected(cx) => dynamic_properties::unset,
        ZEND_FETCH_OBJ_IS | ZEND_ISSET_ISEMPTY_PROP_OBJ if absent_properties::is_expected(cx) => {
            absent_properties::miss
        }

        ZEND_FETCH_OBJ_R | ZEND_FETCH_OBJ_FUNC_ARG if magic::is_expected(cx) => magic::get,
        ZEND_ISSET_ISEMPTY_PROP_OBJ if magic::is_expected(cx) => magic::isset,
        ZEND_ASSIGN_OBJ if magic::is_expected(cx) => magic::set,

        ZEND_FETCH_OBJ_FUNC_ARG if arguments::fetches_reference(cx) => properties::point_to_property,
        ZEND_FETCH_OBJ_R | ZEND_FETCH_OBJ_IS | ZEND_FETCH_OBJ_FUNC_ARG => properties::read_property,
        ZEND_FETCH_OBJ_W | ZEND_FETCH_OBJ_RW | ZEND_FETCH_OBJ_UNSET => properties::point_to_property,
        ZEND_ISSET_ISEMPTY_PROP_OBJ => properties::isset_property,
        ZEND_ASSIGN_OBJ => properties::assign_property,
        ZEND_UNSET_OBJ => properties::unset_property,
        ZEND_ASSIGN_OBJ_OP | ZEND_PRE_INC_OBJ..=ZEND_POST_DEC_OBJ => properties::update_property,

        ZEND_FETCH_CONSTANT => constants::fetch_constant,
        ZEND_DEFINED => constants::is_defined,
        ZEND_FETCH_CLASS_CONSTANT => |cx| with_class_loaded(cx, constants::fetch_class_constant),
        ZEND_FETCH_STATIC_PROP_R | ZEND_FETCH_STATIC_PROP_IS | ZEND_FETCH_STATIC_PROP_FUNC_ARG => statics::read_static,
        ZEND_FETCH_STATIC_PROP_W | ZEND_FETCH_STATIC_PROP_RW => statics::point_to_static,
        ZEND_ASSIGN_STATIC_PROP => statics::assign_static,
        ZEND_ISSET_ISEMPTY_STATIC_PROP => statics::isset_static,
        ZEND_ASSIGN_STATIC_PROP_OP | ZEND_PRE_INC_STATIC_PROP..=ZEND_POST_DEC_STATIC_PROP => statics::update_static,

        ZEND_CONCAT | ZEND_FAST_CONCAT if stringables::is_expected(cx) => stringables::concatenate,
        ZEND_ROPE_INIT | ZEND_ROPE_ADD | ZEND_ROPE_END if stringables::is_expected(cx) => stringables::rope,
        ZEND_CONCAT | ZEND_FAST_CONCAT => strings::concatenate,
        ZEND_ROPE_INIT | ZEND_ROPE_ADD | ZEND_ROPE_END => strings::rope,
        ZEND_ECHO => output::echo,

        ZEND_TYPE_CHECK => type_checks::type_check,
        ZEND_INSTANCEOF => type_checks::instance_of,
        ZEND_RECV | ZEND_RECV_INIT => parameters::receive,
        ZEND_RECV_VARIADIC => parameters::collect_arguments,
        ZEND_FUNC_NUM_ARGS => parameters::count_arguments,
        ZEND_FUNC_GET_ARGS => parameters::copy_arguments,
        ZEND_VERIFY_RETURN_TYPE => returns::verify_return_type,
        ZEND_RETURN => returns::return_value,

        ZEND_INIT_FCALL | ZEND_INIT_FCALL_BY_NAME | ZEND_INIT_NS_FCALL_BY_NAME => targets::begin_function_call,
        ZEND_INIT_METHOD_CALL => targets::begin_method_call,
        ZEND_INIT_STATIC_METHOD_CALL => |cx| with_class_loaded(cx, targets::begin_static_call),
        ZEND_INIT_DYNAMIC_CALL | ZEND_INIT_USER_CALL => callables::begin_call,
        ZEND_FETCH_CLASS => new_objects::fetch_class,
        ZEND_FETCH_CLASS_NAME => new_objects::class_name,
        ZEND_NEW => |cx| with_class_loaded(cx, new_objects::new_object),
        ZEND_DECLARE_LAMBDA_FUNCTION => closures::new_closure,
        ZEND_CLONE => clones::clone_object,
        ZEND_SEND_VAL | ZEND_SEND_VAL_EX | ZEND_SEND_VAR | ZEND_SEND_VAR_EX if cx.op().op2().is_used() => {
            named_arguments::send
        }
        ZEND_CHECK_UNDEF_ARGS => named_arguments::fill_skipped,
        ZEND_SEND_VAL | ZEND_SEND_VAL_EX | ZEND_SEND_VAR | ZEND_SEND_VAR_EX => arguments::send,
        ZEND_SEND_VAR_NO_REF_EX | ZEND_SEND_FUNC_ARG | ZEND_SEND_REF | ZEND_SEND_USER => arguments::send,
        ZEND_SEND_UNPACK | ZEND_SEND_ARRAY => spread::send_elements,
        ZEND_CHECK_FUNC_ARG => arguments::check_argument_mode,
        ZEND_DO_FCALL | ZEND_DO_FCALL_BY_NAME | ZEND_DO_UCALL | ZEND_DO_ICALL => calls::make_call,
        ZEND_STRLEN | ZEND_COUNT | ZEND_ARRAY_KEY_EXISTS | ZEND_GET_CLASS => builtins::lower_opcode,
        ZEND_FRAMELESS_ICALL_1 | ZEND_FRAMELESS_ICALL_2 | ZEND_FRAMELESS_ICALL_3 => builtins::lower_frameless,
        _ => |_| None,
    }
}
