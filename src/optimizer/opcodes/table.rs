//! The opcode table.

use super::row::{Access, OpInfo, Traits};
use crate::ffi::zend::*;

const NOTHING: u32 = 0;
const NULL: u32 = MAY_BE_NULL;
const BOOL: u32 = MAY_BE_BOOL;
const INT: u32 = MAY_BE_LONG;
const NUMBER: u32 = MAY_BE_LONG | MAY_BE_DOUBLE;
const STRING: u32 = MAY_BE_STRING;
const ARRAY: u32 = MAY_BE_ARRAY;
/// Among an operator's results, because internal classes such as GMP overload operators.
const OBJECT: u32 = MAY_BE_OBJECT;
const ANY: u32 = MAY_BE_ANY;
const ANY_OR_REF: u32 = MAY_BE_ANY | MAY_BE_REF;

/// A typed static property that is not initialized is copied as it is.
const ANY_OR_UNDEF: u32 = MAY_BE_ANY | MAY_BE_UNDEF;

const OPCODE_LIMIT: usize = u8::MAX as usize + 1;

const UNKNOWN: OpInfo = OpInfo {
    constant: "",
    op1: Access::None,
    op2: Access::None,
    data: Access::None,
    traits: Traits::empty(),
    result_types: 0,
};

macro_rules! opcodes {
    ($($name:ident $op1:ident $op2:ident $data:ident ($result:expr) $($trait:ident)*;)*) => {
        pub static TABLE: [OpInfo; OPCODE_LIMIT] = {
            let mut table = [UNKNOWN; OPCODE_LIMIT];
            $(if let Some((_, [entry, ..])) = table.split_at_mut_checked($name as usize) {
                *entry = OpInfo {
                    constant: stringify!($name),
                    op1: Access::$op1,
                    op2: Access::$op2,
                    data: Access::$data,
                    traits: Traits::empty()$(.union(Traits::$trait))*,
                    result_types: $result,
                }.with_derived_traits();
            })*
            table
        };
    };
}

opcodes! {
//  opcode                              op1     op2     data result                traits

    // Arithmetic, strings and comparison
    ZEND_ADD                            Read    Read    None (NUMBER|ARRAY|OBJECT) CONST1 CONST2 OPERATOR TYPED STORES COVERED;
    ZEND_SUB                            Read    Read    None (NUMBER|OBJECT)       CONST1 CONST2 OPERATOR TYPED STORES COVERED;
    ZEND_MUL                            Read    Read    None (NUMBER|OBJECT)       CONST1 CONST2 OPERATOR COMMUTES TYPED STORES COVERED;
    ZEND_DIV                            Read    Read    None (NUMBER|OBJECT)       CONST1 CONST2 OPERATOR STORES COVERED;
    ZEND_POW                            Read    Read    None (NUMBER|OBJECT)       CONST1 CONST2 OPERATOR STORES;
    ZEND_MOD                            Read    Read    None (INT|OBJECT)          CONST1 CONST2 OPERATOR STORES COVERED;
    ZEND_SL                             Read    Read    None (INT|OBJECT)          CONST1 CONST2 OPERATOR STORES COVERED;
    ZEND_SR                             Read    Read    None (INT|OBJECT)          CONST1 CONST2 OPERATOR STORES COVERED;
    ZEND_BW_OR                          Read    Read    None (INT|STRING|OBJECT)   CONST1 CONST2 OPERATOR COMMUTES STORES COVERED;
    ZEND_BW_AND                         Read    Read    None (INT|STRING|OBJECT)   CONST1 CONST2 OPERATOR COMMUTES STORES COVERED;
    ZEND_BW_XOR                         Read    Read    None (INT|STRING|OBJECT)   CONST1 CONST2 OPERATOR COMMUTES STORES COVERED;
    ZEND_BW_NOT                         Read    None    None (INT|STRING|OBJECT)   CONST1 STORES QUIETS;
    ZEND_CONCAT                         Read    Read    None (STRING)              CONST1 CONST2 OPERATOR STORES TEXT FUSES;
    ZEND_FAST_CONCAT                    Read    Read    None (STRING)              CONST1 CONST2 OPERATOR STORES TEXT;
    ZEND_ROPE_INIT                      None    Read    None (NOTHING)             CONST2 TEXT;
    ZEND_ROPE_ADD                       Read    Read    None (NOTHING)             CONST2 TEXT RAW1;
    ZEND_ROPE_END                       Read    Read    None (STRING)              CONST2 STORES TEXT RAW1;
    ZEND_BOOL                           Read    None    None (BOOL)                CONST1 STORES QUIETS TRUTH SLIGHT COVERED;
    ZEND_BOOL_NOT                       Read    None    None (BOOL)                CONST1 STORES QUIETS TRUTH SLIGHT COVERED;
    ZEND_BOOL_XOR                       Read    Read    None (BOOL)                CONST1 CONST2 OPERATOR COMMUTES STORES COMPARES;
    ZEND_IS_IDENTICAL                   Read    Read    None (BOOL)                SMART CONST1 CONST2 OPERATOR COMMUTES TYPED STORES COMPARES NARROWS COVERED;
    ZEND_IS_NOT_IDENTICAL               Read    Read    None (BOOL)                SMART CONST1 CONST2 OPERATOR COMMUTES TYPED STORES COMPARES NARROWS COVERED;
    ZEND_IS_EQUAL                       Read    Read    None (BOOL)                SMART CONST1 CONST2 OPERATOR COMMUTES TYPED STORES COMPARES NARROWS;
    ZEND_IS_NOT_EQUAL                   Read    Read    None (BOOL)                SMART CONST1 CONST2 OPERATOR COMMUTES TYPED STORES COMPARES NARROWS;
    ZEND_IS_SMALLER                     Read    Read    None (BOOL)                SMART CONST1 CONST2 OPERATOR TYPED STORES COMPARES NARROWS COVERED;
    ZEND_IS_SMALLER_OR_EQUAL            Read    Read    None (BOOL)                SMART CONST1 CONST2 OPERATOR TYPED STORES COMPARES NARROWS COVERED;
    ZEND_SPACESHIP                      Read    Read    None (INT)                 CONST1 CONST2 OPERATOR STORES;
    ZEND_CASE                           Read    Read    None (BOOL)                SMART KEEPS CONST2 QUIETS COMPARES;
    ZEND_CASE_STRICT                    Read    Read    None (BOOL)                SMART KEEPS CONST2 QUIETS COMPARES;
    ZEND_CAST                           Read    None    None (ANY)                 CONST1 STORES QUIETS;
    ZEND_QM_ASSIGN                      Read    None    None (ANY)                 CONST1 TYPED STORES QUIETS FUSES SLIGHT COVERED;
    ZEND_COPY_TMP                       Read    None    None (ANY_OR_REF)          SAFE KEEPS;

    // Functions that the compiler turns into opcodes
    ZEND_STRLEN                         Read    None    None (INT)                 CONST1 STORES QUIETS COVERED;
    ZEND_COUNT                          Read    None    None (INT)                 CONST1 TYPED STORES QUIETS;
    ZEND_TYPE_CHECK                     Read    None    None (BOOL)                SMART CONST1 STORES QUIETS NARROWS SLIGHT COVERED;
    ZEND_GET_TYPE                       Read    None    None (STRING)              CONST1 STORES QUIETS;
    ZEND_IN_ARRAY                       Read    Read    None (BOOL)                SMART CONST1 STORES QUIETS;
    ZEND_ARRAY_KEY_EXISTS               Read    Read    None (BOOL)                SMART CONST1 CONST2 STORES QUIETS;
    ZEND_DEFINED                        Read    None    None (BOOL)                SAFE SMART;
    ZEND_GET_CLASS                      Read    None    None (STRING)              STORES COVERED;
    ZEND_GET_CALLED_CLASS               None    None    None (STRING);
    ZEND_FUNC_NUM_ARGS                  None    None    None (INT)                 SAFE STORES QUIETS;
    ZEND_FUNC_GET_ARGS                  Read    None    None (ARRAY)               SAFE;

    // Variables
    ZEND_ASSIGN                         Set     Read    None (ANY)                 OPTIONAL_RESULT CONST2 QUIETS COVERED;
    ZEND_ASSIGN_OP                      Edit    Read    None (ANY)                 OPTIONAL_RESULT CONST2 QUIETS COVERED;
    ZEND_ASSIGN_REF                     Bind    Bind    None (ANY_OR_REF)          OPTIONAL_RESULT;
    ZEND_PRE_INC                        Edit    None    None (ANY)                 OPTIONAL_RESULT TYPED QUIETS COVERED;
    ZEND_PRE_DEC                        Edit    None    None (ANY)                 OPTIONAL_RESULT TYPED QUIETS COVERED;
    ZEND_POST_INC                       Edit    None    None (ANY)                 TYPED QUIETS COVERED;
    ZEND_POST_DEC                       Edit    None    None (ANY)                 TYPED QUIETS COVERED;
    ZEND_UNSET_CV                       Set     None    None (NOTHING)             QUIETS;
    ZEND_CHECK_VAR                      Read    None    None (NOTHING)             QUIETS;
    ZEND_FREE                           Read    None    None (NOTHING)             FUSES;
    ZEND_ISSET_ISEMPTY_CV               Probe   None    None (BOOL)                SMART STORES QUIETS NARROWS;
    ZEND_MAKE_REF                       Bind    None    None (ANY_OR_REF)          SAFE;
    ZEND_SEPARATE                       Read    None    None (ANY_OR_REF)          SAFE;
    ZEND_BIND_GLOBAL                    Bind    Read    None (NOTHING)             UNSEEN;
    ZEND_BIND_STATIC                    MayBind Read    None (NOTHING);
    ZEND_BIND_INIT_STATIC_OR_JMP        Bind    Jump    None (NOTHING);
    ZEND_BIND_LEXICAL                   Read    MayBind None (NOTHING)             KEEPS;
    ZEND_FETCH_R                        Read    None    None (ANY);
    ZEND_FETCH_IS                       Read    None    None (ANY);
    ZEND_FETCH_W                        Read    None    None (ANY_OR_REF)          INDIRECT;
    ZEND_FETCH_RW                       Read    None    None (ANY_OR_REF)          INDIRECT;
    ZEND_FETCH_FUNC_ARG                 Read    None    None (ANY_OR_REF)          INDIRECT IN_CALL;
    ZEND_FETCH_UNSET                    Read    None    None (ANY_OR_REF)          INDIRECT;
    ZEND_UNSET_VAR                      Read    None    None (NOTHING);
    ZEND_ISSET_ISEMPTY_VAR              Probe   None    None (BOOL)                SMART;
    ZEND_FETCH_THIS                     None    None    None (OBJECT)              STORES;
    ZEND_ISSET_ISEMPTY_THIS             None    None    None (BOOL)                SAFE QUIETS;
    ZEND_FETCH_GLOBALS                  None    None    None (ARRAY)               SAFE;

    // Arrays
    ZEND_INIT_ARRAY                     MayBind Read    None (ARRAY)               CONST1 CONST2 KEYED QUIETS;
    ZEND_ADD_ARRAY_ELEMENT              MayBind Read    None (ARRAY)               EXTENDS CONST1 CONST2 KEYED QUIETS;
    ZEND_ADD_ARRAY_UNPACK               Read    None    None (ARRAY)               EXTENDS;
    ZEND_FETCH_DIM_R                    Read    Read    None (ANY)                 CONST1 CONST2 TYPED STORES KEYED QUIETS COVERED BACKWARDS;
    ZEND_FETCH_DIM_IS                   Probe   Read    None (ANY)                 CONST1 CONST2 STORES KEYED QUIETS BACKWARDS;
    ZEND_FETCH_DIM_W                    Edit    Read    None (ANY_OR_REF)          INDIRECT CONST2 KEYED;
    ZEND_FETCH_DIM_RW                   Edit    Read    None (ANY_OR_REF)          INDIRECT CONST2 KEYED;
    ZEND_FETCH_DIM_UNSET                Edit    Read    None (ANY_OR_REF)          INDIRECT CONST2 KEYED;
    ZEND_FETCH_DIM_FUNC_ARG             Edit    Read    None (ANY_OR_REF)          INDIRECT IN_CALL CONST2 KEYED COVERED BACKWARDS;
    ZEND_FETCH_LIST_R                   Read    Read    None (ANY)                 KEEPS CONST1 CONST2 STORES KEYED QUIETS COVERED;
    ZEND_FETCH_LIST_W                   Edit    Read    None (ANY_OR_REF)          INDIRECT KEEPS KEYED;
    ZEND_ASSIGN_DIM                     Edit    Read    Read (ANY)                 OPTIONAL_RESULT CONST2 KEYED QUIETS BACKWARDS;
    ZEND_ASSIGN_DIM_OP                  Edit    Read    Read (ANY)                 OPTIONAL_RESULT CONST2 KEYED COVERED BACKWARDS;
    ZEND_UNSET_DIM                      Edit    Read    None (NOTHING)             CONST2 KEYED BACKWARDS;
    ZEND_ISSET_ISEMPTY_DIM_OBJ          Probe   Read    None (BOOL)                SMART CONST1 CONST2 STORES KEYED QUIETS BACKWARDS;
    ZEND_FE_RESET_R                     Read    Jump    None (NOTHING)             CONST1;
    ZEND_FE_RESET_RW                    Bind    Jump    None (NOTHING);
    ZEND_FE_FETCH_R                     Read    Set     None (ANY)                 KEEPS EXT_JUMP OPTIONAL_RESULT TYPED;
    ZEND_FE_FETCH_RW                    Read    Bind    None (ANY)                 KEEPS EXT_JUMP OPTIONAL_RESULT;
    ZEND_FE_FREE                        Read    None    None (NOTHING);

    // Objects
    ZEND_NEW                            Read    None    None (OBJECT)              OPENS_CALL RAW1;
    ZEND_CLONE                          Read    None    None (OBJECT)              THIS;
    ZEND_INSTANCEOF                     Read    Read    None (BOOL)                SMART STORES QUIETS NARROWS COVERED RAW2;
    ZEND_FETCH_OBJ_R                    Read    Read    None (ANY)                 THIS STORES COVERED;
    ZEND_FETCH_OBJ_IS                   Probe   Read    None (ANY)                 THIS STORES;
    ZEND_FETCH_OBJ_W                    Read    Read    None (ANY_OR_REF)          THIS INDIRECT;
    ZEND_FETCH_OBJ_RW                   Read    Read    None (ANY_OR_REF)          THIS INDIRECT;
    ZEND_FETCH_OBJ_UNSET                Read    Read    None (ANY_OR_REF)          THIS INDIRECT;
    ZEND_FETCH_OBJ_FUNC_ARG             Read    Read    None (ANY_OR_REF)          THIS INDIRECT IN_CALL COVERED;
    ZEND_ASSIGN_OBJ                     Read    Read    Read (ANY)                 THIS OPTIONAL_RESULT;
    ZEND_ASSIGN_OBJ_OP                  Read    Read    Read (ANY)                 THIS OPTIONAL_RESULT COVERED;
    ZEND_ASSIGN_OBJ_REF                 Read    Read    Bind (ANY_OR_REF)          THIS OPTIONAL_RESULT;
    ZEND_PRE_INC_OBJ                    Read    Read    None (ANY)                 THIS OPTIONAL_RESULT COVERED;
    ZEND_PRE_DEC_OBJ                    Read    Read    None (ANY)                 THIS OPTIONAL_RESULT COVERED;
    ZEND_POST_INC_OBJ                   Read    Read    None (ANY)                 THIS COVERED;
    ZEND_POST_DEC_OBJ                   Read    Read    None (ANY)                 THIS COVERED;
    ZEND_UNSET_OBJ                      Read    Read    None (NOTHING)             THIS;
    ZEND_ISSET_ISEMPTY_PROP_OBJ         Probe   Read    None (BOOL)                THIS SMART STORES;

    // Classes and constants
    ZEND_FETCH_CLASS                    None    Read    None (NOTHING);
    ZEND_FETCH_CLASS_NAME               Read    None    None (STRING)              STORES;
    ZEND_FETCH_CONSTANT                 None    Read    None (ANY)                 STORES;
    ZEND_FETCH_CLASS_CONSTANT           Read    Read    None (ANY)                 STORES RAW1;
    ZEND_FETCH_STATIC_PROP_R            Read    Read    None (ANY)                 STORES RAW2;
    ZEND_FETCH_STATIC_PROP_IS           Read    Read    None (ANY_OR_UNDEF)        RAW2;
    ZEND_FETCH_STATIC_PROP_W            Read    Read    None (ANY_OR_REF)          INDIRECT RAW2;
    ZEND_FETCH_STATIC_PROP_RW           Read    Read    None (ANY_OR_REF)          INDIRECT RAW2;
    ZEND_FETCH_STATIC_PROP_UNSET        Read    Read    None (ANY_OR_REF)          INDIRECT RAW2;
    ZEND_FETCH_STATIC_PROP_FUNC_ARG     Read    Read    None (ANY_OR_REF)          INDIRECT IN_CALL RAW2;
    ZEND_ASSIGN_STATIC_PROP             Read    Read    Read (ANY)                 OPTIONAL_RESULT RAW2;
    ZEND_ASSIGN_STATIC_PROP_OP          Read    Read    Read (ANY)                 OPTIONAL_RESULT RAW2;
    ZEND_ASSIGN_STATIC_PROP_REF         Read    Read    Bind (ANY_OR_REF)          OPTIONAL_RESULT RAW2;
    ZEND_PRE_INC_STATIC_PROP            Read    Read    None (ANY)                 OPTIONAL_RESULT RAW2;
    ZEND_PRE_DEC_STATIC_PROP            Read    Read    None (ANY)                 OPTIONAL_RESULT RAW2;
    ZEND_POST_INC_STATIC_PROP           Read    Read    None (ANY)                 RAW2;
    ZEND_POST_DEC_STATIC_PROP           Read    Read    None (ANY)                 RAW2;
    ZEND_UNSET_STATIC_PROP              Read    Read    None (NOTHING)             RAW2;
    ZEND_ISSET_ISEMPTY_STATIC_PROP      Read    Read    None (BOOL)                SMART RAW2;
    ZEND_DECLARE_FUNCTION               Read    Read    None (NOTHING);
    ZEND_DECLARE_CLASS                  Read    Read    None (NOTHING);
    ZEND_DECLARE_CLASS_DELAYED          Read    Read    None (NOTHING);
    ZEND_DECLARE_ANON_CLASS             Read    Read    None (NOTHING);
    ZEND_DECLARE_CONST                  Read    Read    None (NOTHING);
    ZEND_DECLARE_ATTRIBUTED_CONST       Read    Read    Read (NOTHING);
    ZEND_DECLARE_LAMBDA_FUNCTION        None    None    None (OBJECT)              SAFE STORES;

    // Branches
    ZEND_JMP                            Jump    None    None (NOTHING)             SAFE ENDS TYPED SLIGHT UNSEEN;
    ZEND_JMPZ                           Read    Jump    None (NOTHING)             CONST1 TRUTH SLIGHT UNSEEN COVERED;
    ZEND_JMPNZ                          Read    Jump    None (NOTHING)             CONST1 TRUTH SLIGHT UNSEEN COVERED;
    ZEND_JMPZ_EX                        Read    Jump    None (BOOL)                CONST1 TRUTH SLIGHT COVERED;
    ZEND_JMPNZ_EX                       Read    Jump    None (BOOL)                CONST1 TRUTH SLIGHT COVERED;
    ZEND_JMP_SET                        Read    Jump    None (ANY)                 CONST1 SLIGHT;
    ZEND_COALESCE                       Probe   Jump    None (ANY)                 SAFE CONST1 SLIGHT COVERED;
    ZEND_JMP_NULL                       Read    Jump    None (NULL|BOOL)           KEEPS;
    ZEND_SWITCH_LONG                    Probe   Read    None (NOTHING)             SAFE KEEPS TABLE EXT_JUMP CONST1;
    ZEND_SWITCH_STRING                  Probe   Read    None (NOTHING)             SAFE KEEPS TABLE EXT_JUMP CONST1;
    ZEND_MATCH                          Read    Read    None (NOTHING)             KEEPS TABLE EXT_JUMP ENDS CONST1;
    ZEND_MATCH_ERROR                    Read    None    None (NOTHING)             KEEPS ENDS CONST1;
    ZEND_ASSERT_CHECK                   None    Jump    None (BOOL)                SAFE OPTIONAL_RESULT;
    ZEND_JMP_FRAMELESS                  Read    Jump    None (NOTHING)             SAFE;

    // Calls
    ZEND_INIT_FCALL                     None    Read    None (NOTHING)             SAFE OPENS_CALL TYPED;
    ZEND_INIT_FCALL_BY_NAME             None    Read    None (NOTHING)             OPENS_CALL;
    ZEND_INIT_NS_FCALL_BY_NAME          None    Read    None (NOTHING)             OPENS_CALL;
    ZEND_INIT_DYNAMIC_CALL              None    Read    None (NOTHING)             OPENS_CALL;
    ZEND_INIT_USER_CALL                 Read    Read    None (NOTHING)             OPENS_CALL;
    ZEND_INIT_STATIC_METHOD_CALL        Read    Read    None (NOTHING)             OPENS_CALL RAW1;
    ZEND_INIT_METHOD_CALL               Read    Read    None (NOTHING)             OPENS_CALL THIS COVERED;
    ZEND_INIT_PARENT_PROPERTY_HOOK_CALL Read    None    None (NOTHING)             OPENS_CALL;
    ZEND_SEND_VAL                       Read    Read    None (NOTHING)             IN_CALL CONST1 TYPED SLIGHT COVERED;
    ZEND_SEND_VAL_EX                    Read    Read    None (NOTHING)             IN_CALL CONST1 TYPED SLIGHT COVERED;
    ZEND_SEND_USER                      Read    Read    None (NOTHING)             IN_CALL CONST1;
    ZEND_SEND_VAR                       Read    Read    None (NOTHING)             IN_CALL TYPED SLIGHT COVERED;
    ZEND_SEND_VAR_NO_REF                Read    Read    None (NOTHING)             IN_CALL;
    ZEND_SEND_VAR_NO_REF_EX             Read    Read    None (NOTHING)             IN_CALL COVERED;
    ZEND_SEND_FUNC_ARG                  Read    Read    None (NOTHING)             IN_CALL COVERED;
    ZEND_SEND_ARRAY                     Read    Read    None (NOTHING)             IN_CALL;
    ZEND_SEND_REF                       Bind    Read    None (NOTHING)             IN_CALL;
    ZEND_SEND_VAR_EX                    Bind    Read    None (NOTHING)             IN_CALL TYPED SLIGHT COVERED;
    ZEND_SEND_UNPACK                    Edit    None    None (NOTHING)             IN_CALL;
    ZEND_CHECK_FUNC_ARG                 None    Read    None (NOTHING)             SAFE IN_CALL;
    ZEND_CHECK_UNDEF_ARGS               None    None    None (NOTHING)             IN_CALL;
    ZEND_DO_FCALL                       None    None    None (ANY_OR_REF)          ENDS_CALL OPTIONAL_RESULT STORES COVERED;
    ZEND_DO_ICALL                       None    None    None (ANY_OR_REF)          ENDS_CALL OPTIONAL_RESULT STORES COVERED;
    ZEND_DO_UCALL                       None    None    None (ANY_OR_REF)          ENDS_CALL OPTIONAL_RESULT STORES;
    ZEND_DO_FCALL_BY_NAME               None    None    None (ANY_OR_REF)          ENDS_CALL OPTIONAL_RESULT STORES COVERED;
    ZEND_CALLABLE_CONVERT               None    None    None (OBJECT)              SAFE ENDS_CALL;
    ZEND_FRAMELESS_ICALL_0              None    None    None (ANY)                 STORES FRAMELESS;
    ZEND_FRAMELESS_ICALL_1              Read    None    None (ANY)                 CONST1 STORES FRAMELESS;
    ZEND_FRAMELESS_ICALL_2              Read    Read    None (ANY)                 CONST1 CONST2 STORES FRAMELESS;
    ZEND_FRAMELESS_ICALL_3              Read    Read    Read (ANY)                 CONST1 CONST2 STORES FRAMELESS;
    ZEND_INCLUDE_OR_EVAL                Read    None    None (ANY_OR_REF)          OPTIONAL_RESULT CONST1;

    // Entering and leaving
    ZEND_RECV                           None    Read    None (ANY_OR_REF)          TYPED UNSEEN COVERED;
    ZEND_RECV_INIT                      None    Read    None (ANY_OR_REF)          UNSEEN COVERED;
    ZEND_RECV_VARIADIC                  None    None    None (ARRAY);
    ZEND_VERIFY_RETURN_TYPE             Edit    None    None (ANY)                 KEEPS SLIGHT COVERED;
    ZEND_VERIFY_NEVER_TYPE              None    None    None (NOTHING)             ENDS;
    ZEND_RETURN                         Read    None    None (NOTHING)             ENDS RETURNS CONST1 FUSES COVERED;
    ZEND_GENERATOR_RETURN               Read    None    None (NOTHING)             ENDS RETURNS CONST1;
    ZEND_RETURN_BY_REF                  Bind    None    None (NOTHING)             ENDS RETURNS;
    ZEND_GENERATOR_CREATE               None    None    None (NOTHING)             SUSPENDS;
    ZEND_YIELD                          MayBind Read    None (ANY)                 OPTIONAL_RESULT CONST2 SUSPENDS;
    ZEND_YIELD_FROM                     Read    None    None (ANY)                 SUSPENDS;
    ZEND_EXIT                           Read    None    None (NOTHING)             ENDS;
    ZEND_THROW                          Read    None    None (NOTHING)             ENDS;
    ZEND_CATCH                          Read    Jump    None (OBJECT);
    ZEND_FAST_CALL                      Jump    Probe   None (NOTHING)             SAFE;
    ZEND_FAST_RET                       Read    None    None (NOTHING)             ENDS RAW1;
    ZEND_DISCARD_EXCEPTION              Read    None    None (NOTHING)             KEEPS RAW1;

    // The rest
    ZEND_NOP                            None    None    None (NOTHING)             SAFE SLIGHT;
    ZEND_EXT_NOP                        None    None    None (NOTHING)             SAFE;
    ZEND_OP_DATA                        None    None    None (NOTHING)             SAFE;
    ZEND_ECHO                           Read    None    None (NOTHING)             CONST1;
    ZEND_BEGIN_SILENCE                  None    None    None (NOTHING)             SAFE;
    ZEND_END_SILENCE                    Read    None    None (NOTHING)             SAFE RAW1;
    ZEND_TICKS                          None    None    None (NOTHING);
    ZEND_EXT_STMT                       None    None    None (NOTHING);
    ZEND_EXT_FCALL_BEGIN                None    None    None (NOTHING);
    ZEND_EXT_FCALL_END                  None    None    None (NOTHING);
}
