//! The one table of the functions that the back end calls of its own accord, where no `Op::Call` asks for one.

use super::helper::{Helper, MAX_ARGUMENTS};
use smallvec::SmallVec;

/// Hands its rows to a macro, as `helper_table` does. Each has a service's name, its signature and its function.
macro_rules! service_table {
    ($consumer:ident) => {
        $consumer! {
            OnHot(native: Native, frame: Frame, opline: usize) -> usize = recorder::on_hot;
            Step(native: Native, frame: Frame, opline: usize, stack: usize) -> recorder::Next = recorder::step;
            OnExit(native: Native, exit: &'static ExitRecord) -> usize = exits::on_exit;
            Unwind(native: Native, frame: Frame, opline: usize, stack: usize) -> unwinding::Next = unwinding::unwind;
            Rethrow(frame: Frame) -> usize = frames::rethrow;

            BeginInterpreting(native: Native, frame: Frame) -> () = calls::begin_interpreting;
            LeaveCallToEngine(native: Native, frame: Frame) -> () = calls::leave_call_to_engine;
            OpenFrame(frame: Frame) -> () = frames::open_frame;
            MoveExtraArguments(frame: Frame) -> () = frames::move_extra_arguments;
            EndBuiltin(native: Native) -> bool = calls::end_builtin;
            ResolveTrampoline(frame: Frame) -> bool = calls::resolve_trampoline;
            AfterBuiltin(frame: Frame) -> usize = calls::after_builtin;
            FinishReturn(frame: Frame) -> calls::Return = calls::finish_return;
            ExtendStack(size: usize) -> *mut c_void = sys::zend_vm_stack_extend;
            PopFrame(frame: Frame) -> () = sys::tusk_frame_pop;

            Settle(counted: Counted) -> () = release::settle;
            SettleQuietly(native: *mut NativeFrame, exit: &'static ExitRecord, counted: Counted) -> usize = release::settle_quietly;
            PossibleRoot(counted: Counted) -> () = sys::gc_possible_root;
            /// Frees a block of the request's heap.
            Free(block: *mut c_void) -> () = engine::free_function();

            FindName(array: Array, key: Text) -> *mut zval = values::find_name;
            FindText(array: Array, key: Text) -> *mut zval = values::find_text;
        }
    };
}
pub(crate) use service_table;

macro_rules! define_services {
    ($($(#[$doc:meta])* $name:ident($($arg:ident: $type:ty),*) -> $result:ty = $function:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Service {
            $($(#[$doc])* $name,)*
        }

        impl Service {
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }

        /// A service with its arguments.
        pub enum Request<Argument> {
            $($name { $($arg: Argument),* },)*
        }

        impl<Argument: Copy> Request<Argument> {
            pub fn into_parts(self) -> (Service, SmallVec<[Argument; MAX_ARGUMENTS]>) {
                match self {
                    $(Self::$name { $($arg),* } => (Service::$name, SmallVec::from_slice(&[$($arg),*])),)*
                }
            }
        }

        $(const _: () = assert!([$(stringify!($arg)),*].len() <= MAX_ARGUMENTS, "a service has too many arguments");)*
    };
}

service_table!(define_services);

/// A function of either table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CFunction {
    Helper(Helper),
    Service(Service),
}

impl CFunction {
    /// In the order of `index`.
    pub fn all() -> impl Iterator<Item = Self> {
        Helper::ALL.iter().copied().map(Self::Helper).chain(Service::ALL.iter().copied().map(Self::Service))
    }

    pub fn index(self) -> usize {
        match self {
            Self::Helper(helper) => helper as usize,
            Self::Service(service) => Helper::ALL.len() + service as usize,
        }
    }
}
