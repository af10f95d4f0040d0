//! Loads, stores, look-ups and reference counts. Each clobbers `rax`, `r11` and the flags, and keeps all else.

use super::arithmetic::immediate;
use super::assembler::*;
use super::emitter::Emitter;
use super::registers::Location;
use super::routines::address;
use crate::ffi::layout::{self, array, bucket, counted};
use crate::ffi::sys;
use crate::jit::arena::{MEMO_ENTRIES, MemoEntry};
use crate::jit::ir::{Access, Helper, KeyKind, Op, Survivor, Value, Width};
use crate::jit::jit;
use crate::jit::runtime::{self, release};
use memoffset::offset_of;

impl Emitter<'_> {
    /// May put the base in `r11`.
    pub fn memory(&mut self, base: Location, offset: i32) -> Memory {
        match base {
            Location::Constant(base) if self.a.reaches(base as usize) => ((base + i64::from(offset)) as usize).into(),
            _ => Memory::Based(self.in_register(base, R11), offset),
        }
    }

    pub fn load(&mut self, access: Access, to: Register, base: Location) {
        let memory = self.memory(base, access.offset);
        match access.width {
            Width::Byte => asm_memory!(self.a; [movzx Rd(to), BYTE] memory; []),
            Width::Bits32 => asm_memory!(self.a; [mov Rd(to),] memory; []),
            Width::Word => self.a.load(to, memory),
            Width::Float => self.a.load_float(to, memory),
        }
    }

    pub fn store(&mut self, access: Access, base: Location, value: Location) {
        let memory = self.memory(base, access.offset);
        match (access.width, value, immediate(value)) {
            (_, Location::Float(value), _) => self.a.store_float(memory, value),
            (Width::Bits32, Location::Constant(value), _) => asm_memory!(self.a; [mov DWORD] memory; [, value as i32]),
            (Width::Word | Width::Float, _, Some(value)) => asm_memory!(self.a; [mov QWORD] memory; [, value]),
            (width, ..) => match (width, self.in_register(value, RAX)) {
                (Width::Byte, value) => asm_memory!(self.a; [mov] memory; [, Rb(value)]),
                (Width::Bits32, value) => asm_memory!(self.a; [mov] memory; [, Rd(value)]),
                (_, value) => self.a.store(memory, value),
            },
        }
    }

    pub fn cached(&mut self, helper: Helper, offset: i32, to: Register, base: Location, argument: Location) {
        let done = self.a.label();
        let is_shared = base == Location::Int(to) || argument == Location::Int(to);
        let (memory, work) = (self.memory(base, offset), if is_shared { RAX } else { to });
        let miss = self.out_of_line(move |emitter| {
            emitter.call_keeping(runtime::address_of(helper), &[base, argument]);
            emitter.a.copy(work, RAX);
            emitter.a.jump(done);
        });
        self.a.load(work, memory);
        asm!(self.a; test Rq(work), Rq(work));
        self.a.jump_if(Flag::EQUAL, miss);
        self.a.bind(done);
        self.a.copy(to, work);
    }

    /// Takes a class, a key and a context, and what the helper is to get in the class's place, if anything.
    pub fn memo(&mut self, helper: Helper, to: Register, args: &[Location]) {
        const ENTRY_SIZE: usize = size_of::<MemoEntry>();
        const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
        let (class, key, context, subject) = (args[0], args[1], args[2], *args.get(3).unwrap_or(&args[0]));
        let done = self.a.label();
        let miss = self.out_of_line(move |emitter| {
            emitter.call_keeping(runtime::address_of(helper), &[subject, key, context, Location::Int(RAX)]);
            emitter.a.copy(to, RAX);
            emitter.a.jump(done);
        });
        let bits = |location| if let Location::Constant(bits) = location { bits } else { 0 };
        let spread = ((bits(key) ^ bits(context)) as u64).wrapping_mul(SPREAD) >> (u64::BITS - MEMO_ENTRIES.ilog2());
        let class_register = self.in_register(class, RAX);
        asm!(self.a; lea eax, [Rq(class_register) * 4 + (spread as usize * ENTRY_SIZE) as i32]);
        if let Location::Int(key) = key {
            asm!(self.a; imul r11d, Rd(key), 20; add eax, r11d);
        }
        asm!(self.a; and eax, ((MEMO_ENTRIES - 1) * ENTRY_SIZE) as i32);
        self.a.address(R11, address(&jit().arena.process.memo));
        asm!(self.a; add rax, r11);
        for (field, expected) in [
            (offset_of!(MemoEntry, class), class),
            (offset_of!(MemoEntry, key), key),
            (offset_of!(MemoEntry, context), context),
        ] {
            if let Some(expected) = immediate(expected) {
                asm_memory!(self.a; [cmp QWORD] Memory::Based(RAX, field as i32); [, expected]);
                self.a.jump_if(!Flag::EQUAL, miss);
                continue;
            }
            let expected = self.in_register(expected, R11);
            asm!(self.a; cmp [BYTE rax + field as i8], Rq(expected));
            self.a.jump_if(!Flag::EQUAL, miss);
        }
        self.a.load(to, Memory::Based(RAX, offset_of!(MemoEntry, answer) as i32));
        self.a.bind(done);
    }

    /// Takes an array and a key, and for a literal key its hash.
    pub fn find(&mut self, kind: KeyKind, to: Register, args: &[Location]) {
        let (array, key) = (args[0], args[1]);
        let routine = match kind {
            KeyKind::Int | KeyKind::Hashed => self.keeping.find_index,
            KeyKind::Name => self.keeping.find_name,
            KeyKind::Text => self.keeping.find_text,
        };
        let search = move |emitter: &mut Self| {
            emitter.transfer(Location::Int(RAX), array);
            emitter.transfer(Location::Int(R11), key);
            emitter.a.call(routine);
        };
        let hash = if kind == KeyKind::Hashed { Some(key) } else { args.get(2).copied() };
        let Some(hash) = hash else {
            search(self);
            return self.a.copy(to, RAX);
        };
        // The key is usually the first of its chain, and a literal one is interned.
        let done = self.a.label();
        let miss = self.out_of_line(move |emitter| {
            search(emitter);
            emitter.a.jump(done);
        });
        let none = self.out_of_line(move |emitter| {
            emitter.a.address(RAX, jit().arena.process.undefined.get().addr());
            emitter.a.jump(done);
        });
        if kind == KeyKind::Hashed {
            let flags = self.memory(array, array::FLAGS);
            asm_memory!(self.a; [test BYTE] flags; [, sys::HASH_FLAG_PACKED as i8]);
            self.a.jump_if(!Flag::EQUAL, miss);
        }
        self.first_bucket(array, hash, none);
        let key = self.in_register(key, R11);
        if kind == KeyKind::Hashed {
            asm!(self.a; cmp [BYTE rax + bucket::HASH as i8], Rq(key));
            self.a.jump_if(!Flag::EQUAL, miss);
            asm!(self.a; cmp QWORD [BYTE rax + bucket::KEY as i8], 0);
        } else {
            asm!(self.a; cmp [BYTE rax + bucket::KEY as i8], Rq(key));
        }
        self.a.jump_if(!Flag::EQUAL, miss);
        self.a.bind(done);
        self.a.copy(to, RAX);
    }

    /// Puts the first bucket of the hash's chain in `rax`, or jumps if the chain is empty.
    fn first_bucket(&mut self, array: Location, hash: Location, if_empty: Target) {
        match hash {
            Location::Constant(hash) => asm!(self.a; mov eax, hash as i32),
            _ => self.transfer(Location::Int(RAX), hash),
        }
        let mask = self.memory(array, array::MASK);
        asm_memory!(self.a; [or eax,] mask; []);
        let data = self.memory(array, array::DATA);
        self.a.load(R11, data);
        asm!(self.a; cdqe; mov eax, [r11 + rax * 4]; cmp eax, sys::HT_INVALID_IDX as i32);
        self.a.jump_if(Flag::EQUAL, if_empty);
        asm!(self.a; shl rax, layout::BUCKET_SIZE.ilog2() as i8; add rax, r11);
    }

    /// Runs `counting` on the value's header, if its tag says that it has one.
    fn if_counted(&mut self, payload: Location, tag: Location, counting: impl FnOnce(&mut Self, Register)) {
        let skip = match tag {
            Location::Constant(tag) if tag as u32 & layout::COUNTED_TAG == 0 => return,
            Location::Int(tag) => {
                asm!(self.a; test Rd(tag), layout::COUNTED_TAG as i32);
                Some(self.a.skip_if(Flag::EQUAL))
            }
            _ => None,
        };
        let header = self.in_register(payload, R11);
        counting(self, header);
        if let Some(skip) = skip {
            self.a.land(skip);
        }
    }

    pub fn add_ref(&mut self, payload: Location, tag: Location) {
        self.if_counted(
            payload,
            tag,
            |emitter, header| asm_memory!(emitter.a; [add DWORD] Memory::Based(header, counted::REFCOUNT); [, 1]),
        );
    }

    /// In a hot block, `ReleaseInPlace` also clobbers what a C call does.
    pub fn release(&mut self, value: Value, payload: Location, tag: Location) {
        let (op, is_cold) = (self.graph.op(value), self.is_cold);
        let record = matches!(op, Op::Release(_)).then(|| self.exit_record(value));
        self.if_counted(payload, tag, |emitter, header| {
            let done = emitter.a.label();
            let settle = emitter.out_of_line(move |emitter| {
                let (header, settle) = (Location::Int(header), release::settle as *const () as usize);
                match (op, record) {
                    (_, Some(record)) => {
                        emitter.transfer(Location::Int(R11), header);
                        emitter.a.address(RAX, record);
                        emitter.a.call(emitter.keeping.settle);
                    }
                    (Op::ReleaseString, _) => {
                        emitter.transfer(Location::Int(R11), header);
                        emitter.a.call(emitter.keeping.free);
                    }
                    _ if is_cold => emitter.call_keeping(settle, &[header]),
                    _ => emitter.call_c(settle, &[header]),
                }
                emitter.a.jump(done);
            });
            let a = &mut emitter.a;
            asm_memory!(a; [sub DWORD] Memory::Based(header, counted::REFCOUNT); [, 1]);
            a.jump_if(Flag::EQUAL, settle);
            if let Op::Release(survivor) | Op::ReleaseInPlace(survivor) = op {
                if survivor != Survivor::Ignore {
                    asm!(a; test DWORD [BYTE Rq(header) + counted::TYPE_INFO as i8], layout::KNOWN_TO_COLLECTOR as i32);
                    a.jump_if(Flag::EQUAL, settle);
                }
                if survivor == Survivor::RootThroughReference {
                    asm_memory!(a; [cmp DWORD] Memory::Based(header, counted::TYPE_INFO); [, sys::GC_REFERENCE as i32]);
                    a.jump_if(Flag::EQUAL, settle);
                }
            }
            a.bind(done);
        });
    }
}
