//! Finds everything that one file, or one `eval`, compiled to: on the heap or in opcache's storage.

use super::op_array::OpArray;
use super::registry::Registry;
use super::script::{Script, Sharing};
use super::sys;
use super::value::Str;
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem::offset_of;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{ptr, slice};

/// Our index into every op_array's `reserved`. A function has its ticket there, above two flags. Top-level code has
/// `VISITED` or nothing on the heap, and in a stored script the distance from the script to its oplines, which the file
/// cache preserves.
static SLOT: AtomicUsize = AtomicUsize::new(0);
const VISITED: usize = 1;
const OPTIMIZED: usize = 1;
const SHARES_LOCALS: usize = 2;
/// A ticket must leave this many of its high bits clear.
pub const FLAG_BITS: u32 = 2;

/// False if other extensions have taken all the slots. Call during start-up.
pub fn reserve_slot() -> bool {
    // SAFETY: the name is terminated.
    let handle = unsafe { sys::zend_get_resource_handle(c"tusk".as_ptr()) };
    usize::try_from(handle).map(|slot| SLOT.store(slot, Relaxed)).is_ok()
}

/// A fiber and the executor's globals have as many words for extensions as an op_array, under the same indices.
#[inline(always)]
pub fn reserved_slot() -> usize {
    SLOT.load(Relaxed)
}

/// # Safety
/// `op_array` is alive.
unsafe fn mark_of(op_array: *mut sys::zend_op_array) -> *mut usize {
    // SAFETY: the caller's promise; the engine gave us the index.
    unsafe { (&raw mut (*op_array).reserved[SLOT.load(Relaxed)]).cast() }
}

/// # Safety
/// `op_array` is alive, and nothing else uses it.
pub(super) unsafe fn give_ticket(op_array: *mut sys::zend_op_array, ticket: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        if !(*op_array).function_name.is_null() {
            *mark_of(op_array) |= ticket << FLAG_BITS | OPTIMIZED;
        }
    }
}

impl OpArray<'_> {
    fn function_mark(self) -> usize {
        self.function_name().map_or(0, |_| self.raw().reserved[SLOT.load(Relaxed)].addr())
    }

    /// Always false for top-level code.
    pub fn is_optimized(self) -> bool {
        self.function_mark() & OPTIMIZED != 0
    }

    /// Whether the default autoloader may run a file among this function's variables.
    pub fn shares_locals_with_autoloader(self) -> bool {
        self.function_mark() & SHARES_LOCALS != 0
    }

    /// The number that the optimizer left with a function, which its closures and inherited copies have too.
    pub fn ticket(self) -> Option<usize> {
        Some(self.function_mark() >> FLAG_BITS).filter(|&ticket| ticket != 0)
    }
}

/// How many functions and classes were declared before a compilation.
#[derive(Clone, Copy)]
pub struct Declared {
    functions: usize,
    classes: usize,
}

impl Declared {
    pub fn now() -> Self {
        // SAFETY: the tables are only read, at once.
        let (functions, classes) = unsafe { global_tables() };
        Self { functions: functions.count(), classes: classes.count() }
    }
}

/// # Safety
/// Nothing is declared while the views are in use.
unsafe fn global_tables<'a>() -> (Registry<'a>, Registry<'a>) {
    // SAFETY: both tables have string keys.
    unsafe { (Registry::from_raw(sys::tusk_function_table()), Registry::from_raw(sys::tusk_class_table())) }
}

/// A script that opcache has copied into one block: in shared memory, or on the heap for its file cache.
#[derive(Clone, Copy)]
pub struct StoredScript(*mut sys::zend_script);

impl StoredScript {
    /// Leaves a way back from the copies of `main` that opcache hands out.
    ///
    /// # Safety
    /// opcache is storing `main`, the top-level code inside a script, and has already moved its oplines.
    pub unsafe fn record(main: *mut sys::zend_op_array) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let script: *mut sys::zend_script = main.byte_sub(offset_of!(sys::zend_script, main_op_array)).cast();
            *mark_of(main) = (*main).opcodes.addr().wrapping_sub(script.addr());
            Self(script)
        }
    }

    /// # Safety
    /// `main` was just returned by the compiler or by opcache.
    pub unsafe fn of(main: *mut sys::zend_op_array) -> Option<Self> {
        // SAFETY: the caller's promise; only stored code goes without a reference count.
        unsafe {
            let distance = *mark_of(main);
            ((*main).refcount.is_null() && distance > VISITED)
                .then(|| Self((*main).opcodes.wrapping_byte_sub(distance).cast()))
        }
    }

    /// # Safety
    /// `address` came from a script that opcache still holds.
    pub unsafe fn at(address: usize) -> Self {
        Self(address as *mut sys::zend_script)
    }

    pub fn address(self) -> usize {
        self.0.expose_provenance()
    }

    pub fn is_shared(self) -> bool {
        // SAFETY: only compares addresses.
        !unsafe { sys::tusk_in_compiler_arena(self.0.cast()) }
    }

    /// Whether this is the pseudo-file that holds every preloaded function and class.
    pub fn holds_preloaded_code(self) -> bool {
        self.main().filename().bytes() == b"$PRELOAD$"
    }

    pub fn main(&self) -> OpArray<'_> {
        // SAFETY: a stored script is not rewritten, and outlives the request that found it.
        unsafe { OpArray::from_raw(&raw const (*self.0).main_op_array) }
    }

    /// The names of the top-level classes that an opline declares, though they depend on no other class: those names were
    /// taken when the file was compiled.
    pub fn late_classes(self) -> impl Iterator<Item = Str<'static>> {
        // SAFETY: a stored script is not rewritten, and its table has string keys and holds classes, which have names.
        unsafe {
            let classes = Registry::from_raw(&raw const (*self.0).class_table).entries();
            let undeclared = classes.filter(|(key, _)| key.bytes().starts_with(b"\0"));
            let late = undeclared.map(|(_, class)| &*(class.bits() as *const sys::zend_class_entry)).filter(|class| {
                let dependencies = class.num_interfaces + class.num_traits;
                class.ce_flags & sys::ZEND_ACC_TOP_LEVEL != 0
                    && class.__bindgen_anon_1.parent.is_null()
                    && dependencies == 0
            });
            late.map(|class| Str::from_raw(class.name))
        }
    }

    pub fn unit(self) -> Unit {
        // SAFETY: as above.
        unsafe { Unit::of_script(self.0) }
    }
}

/// A script's code. It must not outlive the compile hook that made it.
pub struct Unit {
    main: *mut sys::zend_op_array,
    functions: Vec<*mut sys::zend_op_array>,
    classes: Vec<*mut sys::zend_class_entry>,
    /// Has a class under its name if loading the script declares it, and otherwise under a key of the compiler's.
    class_table: *const sys::HashTable,
}

impl Unit {
    /// # Safety
    /// `script` is one of opcache's, and outlives the result.
    pub unsafe fn of_script(script: *mut sys::zend_script) -> Self {
        // SAFETY: the caller's promise; both tables have string keys.
        unsafe {
            Self {
                main: &raw mut (*script).main_op_array,
                functions: Registry::from_raw(&raw const (*script).function_table).pointers().collect(),
                classes: Registry::from_raw(&raw const (*script).class_table).pointers().collect(),
                class_table: &raw const (*script).class_table,
            }
        }
    }

    /// An error handler can include other files in the middle of a compilation; what those declared is left out.
    ///
    /// # Safety
    /// `main` was just compiled onto the heap, starting from `before`.
    pub unsafe fn of_compilation(main: *mut sys::zend_op_array, before: Declared) -> Self {
        // SAFETY: the caller's promise; the tables hold live functions and classes.
        unsafe {
            let (functions, classes) = global_tables();
            let is_this_file = |name| Str::from_raw(name).bytes() == Str::from_raw((*main).filename).bytes();
            let mut functions: Vec<*mut sys::zend_op_array> = functions.pointers_since(before.functions);
            let mut classes: Vec<*mut sys::zend_class_entry> = classes.pointers_since(before.classes);
            functions.retain(|&function| is_user_code(function) && is_this_file((*function).filename));
            classes.retain(|&class| {
                (*class).type_ as u32 == sys::ZEND_USER_CLASS && is_this_file((*class).info.user.filename)
            });
            Self { main, functions, classes, class_table: sys::tusk_class_table() }
        }
    }

    /// Marks the unit as having been offered to the optimizer, and tells whether it is the first time.
    pub fn first_visit(&mut self) -> bool {
        // SAFETY: the unit is on the heap, and ours until the hook returns.
        unsafe { ptr::replace(mark_of(self.main), VISITED) != VISITED }
    }

    /// Every body once, with closures, methods and hooks; the top-level code comes last.
    pub fn op_arrays(&self) -> Vec<OpArray<'_>> {
        // SAFETY: the unit's code is finished, and only rewritten through `&mut self`.
        self.bodies().into_iter().map(|body| unsafe { OpArray::from_raw(body) }).collect()
    }

    /// Has the optimizer and the JIT leave every function's variables where the default autoloader looks for them.
    /// The unit must be on the heap.
    pub fn share_locals_with_autoloader(&mut self) {
        let bodies = self.fresh_bodies();
        let copies = self.copies_of(&bodies).into_iter().map(|(copy, _)| copy);
        for function in bodies.into_iter().filter(|&body| body != self.main).chain(copies) {
            // SAFETY: the unit's functions are alive, and ours until the hook returns.
            unsafe { *mark_of(function) |= SHARES_LOCALS };
        }
    }

    /// Lends the code to be rewritten in place, then updates the structs that inheritance and traits copied from it.
    /// The unit must be on the heap, with none of its code running or suspended.
    pub fn rewrite<T>(&mut self, sharing: Sharing, rewriter: impl FnOnce(Script) -> T) -> T {
        let mut bodies = self.fresh_bodies();
        let copies = self.copies_of(&bodies);
        // SAFETY: the unit's classes and functions are alive, and nothing else runs until this returns.
        unsafe {
            let is_declared = |&class: &*mut sys::zend_class_entry| sys::tusk_is_declared_in(self.class_table, class);
            let mut classes: Vec<_> = self.classes.iter().copied().filter(is_declared).collect();
            // Under this setting opcache lets an earlier class of the same name win.
            if sharing != Sharing::Request && sys::tusk_opcache_ignores_duplicates() {
                classes.clear();
            }
            let main = bodies.pop();
            let result = rewriter(Script::new(main, bodies, classes, sharing));
            for (copy, original) in copies {
                share_body(&mut *copy, &*original);
            }
            result
        }
    }

    /// A function that was declared while preloading is in two units: the preloaded code's, and its own file's.
    fn fresh_bodies(&self) -> Vec<*mut sys::zend_op_array> {
        let mut bodies = self.bodies();
        // SAFETY: the unit's code is finished, and only rewritten through `&mut self`.
        bodies.retain(|&body| !unsafe { OpArray::from_raw(body) }.is_optimized());
        bodies
    }

    /// The structs that inheritance and traits copied from `bodies`, each with its original.
    fn copies_of(&self, bodies: &[*mut sys::zend_op_array]) -> Vec<(*mut sys::zend_op_array, *mut sys::zend_op_array)> {
        // SAFETY: the unit's classes and functions are alive.
        unsafe {
            let by_oplines: FxHashMap<_, _> = bodies.iter().map(|&body| ((*body).opcodes, body)).collect();
            (self.classes.iter().flat_map(|&class| members(class)))
                .filter_map(|member| Some((member, *by_oplines.get(&(*member).opcodes)?)))
                .filter(|(member, original)| member != original)
                .collect()
        }
    }

    fn bodies(&self) -> Vec<*mut sys::zend_op_array> {
        let mut bodies = vec![self.main];
        bodies.extend(&self.functions);
        // SAFETY: the unit's classes and functions are alive.
        unsafe {
            for &class in &self.classes {
                bodies.extend(members(class).into_iter().filter(|&member| is_declared_by(member, class)));
            }
            let mut next = 0;
            while let Some(&body) = bodies.get(next) {
                if (*body).num_dynamic_func_defs > 0 {
                    bodies.extend(slice::from_raw_parts(
                        (*body).dynamic_func_defs,
                        (*body).num_dynamic_func_defs as usize,
                    ));
                }
                next += 1;
            }
            // A conditional function that was declared while preloading is found twice.
            let mut seen = FxHashSet::with_capacity_and_hasher(bodies.len(), Default::default());
            bodies.retain(|&body| seen.insert((*body).opcodes));
        }
        bodies.rotate_left(1);
        bodies
    }
}

fn share_body(copy: &mut sys::zend_op_array, original: &sys::zend_op_array) {
    (copy.opcodes, copy.last) = (original.opcodes, original.last);
    (copy.literals, copy.last_literal) = (original.literals, original.last_literal);
    (copy.vars, copy.last_var, copy.T) = (original.vars, original.last_var, original.T);
    (copy.live_range, copy.last_live_range) = (original.live_range, original.last_live_range);
    (copy.try_catch_array, copy.last_try_catch) = (original.try_catch_array, original.last_try_catch);
    (copy.dynamic_func_defs, copy.num_dynamic_func_defs) = (original.dynamic_func_defs, original.num_dynamic_func_defs);
    copy.cache_size = original.cache_size;
    copy.reserved[SLOT.load(Relaxed)] = original.reserved[SLOT.load(Relaxed)];
}

/// # Safety
/// `function` points to a live `zend_function`.
unsafe fn is_user_code(function: *const sys::zend_op_array) -> bool {
    // SAFETY: every kind of function begins with its type.
    u32::from(unsafe { (*function).type_ }) == sys::ZEND_USER_FUNCTION
}

/// # Safety
/// `member` is a live user function.
unsafe fn is_declared_by(member: *const sys::zend_op_array, class: *mut sys::zend_class_entry) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        (*member).scope == class && (*member).fn_flags & (sys::ZEND_ACC_ABSTRACT | sys::ZEND_ACC_TRAIT_CLONE) == 0
    }
}

/// A class's methods and property hooks that are written in PHP, inherited ones too.
///
/// # Safety
/// `class` is alive.
unsafe fn members(class: *const sys::zend_class_entry) -> Vec<*mut sys::zend_op_array> {
    // SAFETY: the caller's promise; the tables have string keys and hold live functions and properties.
    unsafe {
        let methods = Registry::from_raw(&raw const (*class).function_table).pointers();
        #[cfg(php84)]
        let methods = methods.chain(
            Registry::from_raw(&raw const (*class).properties_info)
                .pointers::<sys::zend_property_info>()
                .filter(|&property| !(*property).hooks.is_null())
                .flat_map(|property| slice::from_raw_parts((*property).hooks, sys::ZEND_PROPERTY_HOOK_COUNT as usize))
                .filter(|hook| !hook.is_null())
                .map(|hook| hook.cast()),
        );
        methods.filter(|&method: &*mut sys::zend_op_array| is_user_code(method)).collect()
    }
}
