//! The smallest object file from which gdb learns a function's name and how to unwind it.

use crate::ffi::debugger::ElfPart;
use crate::jit::compiler::cpu::UNWINDING;
use libc::{Elf64_Ehdr, Elf64_Shdr, Elf64_Sym};
use std::ops::Range;

// The kinds and flags of sections and symbols, which `libc` lacks.
const PROGRAM_BITS: u32 = 1;
const SYMBOL_TABLE: u32 = 2;
const STRING_TABLE: u32 = 3;
const NO_BITS: u32 = 8;
const ALLOCATED: u64 = 2;
const EXECUTABLE: u64 = 4;
const GLOBAL_FUNCTION: u8 = 0x12;

const SECTIONS: [&str; 5] = ["", ".text", ".strtab", ".symtab", ".eh_frame"];
const TEXT: usize = 1;
const STRINGS: usize = 2;
const SYMBOLS: usize = 3;

pub fn object(name: &str, code: Range<usize>, frames: &[u8]) -> Vec<u8> {
    let strings: String = SECTIONS.iter().chain([&name]).map(|string| format!("{string}\0")).collect();
    let string_at = |index: usize| SECTIONS[..index].iter().map(|string| string.len() as u32 + 1).sum();
    let symbol = Elf64_Sym {
        st_name: string_at(SECTIONS.len()),
        st_info: GLOBAL_FUNCTION,
        st_other: 0,
        st_shndx: TEXT as u16,
        st_value: code.start as u64,
        st_size: code.len() as u64,
    };
    let symbols = [&[0; size_of::<Elf64_Sym>()], symbol.bytes()].concat();
    let contents: [(u32, &[u8]); SECTIONS.len()] = [
        (0, &[]),
        (NO_BITS, &[]),
        (STRING_TABLE, strings.as_bytes()),
        (SYMBOL_TABLE, &symbols),
        (PROGRAM_BITS, frames),
    ];

    let (mut file, mut table) = (vec![0; size_of::<Elf64_Ehdr>()], vec![0; size_of::<Elf64_Shdr>()]);
    for (index, (kind, bytes)) in contents.into_iter().enumerate().skip(TEXT) {
        let (sh_flags, sh_addr, size) =
            if index == TEXT { (ALLOCATED | EXECUTABLE, code.start as u64, code.len()) } else { (0, 0, bytes.len()) };
        // A symbol table names its strings, and its first symbol that is not local.
        let (sh_link, sh_info, sh_entsize) =
            if index == SYMBOLS { (STRINGS as u32, 1, size_of::<Elf64_Sym>() as u64) } else { (0, 0, 0) };
        let (sh_name, sh_offset, sh_size) = (string_at(index), file.len() as u64, size as u64);
        let header = Elf64_Shdr {
            sh_name,
            sh_type: kind,
            sh_flags,
            sh_addr,
            sh_offset,
            sh_size,
            sh_link,
            sh_info,
            sh_addralign: 1,
            sh_entsize,
        };
        table.extend(header.bytes());
        file.extend(bytes);
        file.resize(file.len().next_multiple_of(align_of::<Elf64_Shdr>()), 0);
    }

    let mut e_ident = [0; libc::EI_NIDENT];
    e_ident[..libc::SELFMAG].copy_from_slice(b"\x7fELF");
    e_ident[libc::EI_CLASS..=libc::EI_VERSION].copy_from_slice(&[
        libc::ELFCLASS64,
        libc::ELFDATA2LSB,
        libc::EV_CURRENT as u8,
    ]);
    let header = Elf64_Ehdr {
        e_ident,
        e_type: libc::ET_EXEC,
        e_machine: UNWINDING.elf_machine,
        e_version: libc::EV_CURRENT,
        e_entry: 0,
        e_phoff: 0,
        e_shoff: file.len() as u64,
        e_flags: 0,
        e_ehsize: size_of::<Elf64_Ehdr>() as u16,
        e_phentsize: 0,
        e_phnum: 0,
        e_shentsize: size_of::<Elf64_Shdr>() as u16,
        e_shnum: SECTIONS.len() as u16,
        e_shstrndx: STRINGS as u16,
    };
    file[..size_of::<Elf64_Ehdr>()].copy_from_slice(header.bytes());
    [file, table].concat()
}
