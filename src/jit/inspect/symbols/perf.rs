//! The two files that perf reads: a map of names, and a jitdump, which also holds the code and its lines.

use super::symbol::Symbol;
use crate::ffi::{debugger, engine};
use crate::jit::compiler::cpu::UNWINDING;
use std::fs::{self, File};
use std::io::Write;
use std::process;

const MAGIC: u32 = u32::from_be_bytes(*b"JiTD");
const VERSION: u32 = 1;
const FILE_HEADER_SIZE: u32 = 40;
const RECORD_HEADER_SIZE: usize = 16;
const CODE_LOAD: u32 = 0;
const DEBUG_INFO: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Perf {
    Map,
    Jitdump,
}

pub struct Writer {
    format: Perf,
    file: File,
    opened: u64,
    count: u64,
}

fn fields(narrow: &[u32], wide: &[u64]) -> Vec<u8> {
    narrow.iter().flat_map(|it| it.to_ne_bytes()).chain(wide.iter().flat_map(|it| it.to_ne_bytes())).collect()
}

impl Writer {
    pub fn open(format: Perf) -> Option<Self> {
        // perf expects these names.
        let path = match format {
            Perf::Map => format!("/tmp/perf-{}.map", process::id()),
            Perf::Jitdump => format!("/tmp/jit-{}.dump", process::id()),
        };
        // Anyone can write to the folder, so what is there already is never written through.
        let _ = fs::remove_file(&path);
        let file =
            File::create_new(&path).inspect_err(|error| engine::log(&format!("tusk: cannot write {path}: {error}")));
        let mut writer = Self { format, file: file.ok()?, opened: debugger::monotonic_time(), count: 0 };
        if format == Perf::Jitdump {
            let header = [MAGIC, VERSION, FILE_HEADER_SIZE, UNWINDING.elf_machine.into(), 0, process::id()];
            writer.write(&fields(&header, &[writer.opened, 0]));
            debugger::announce_to_perf(&writer.file);
        }
        Some(writer)
    }

    /// A full disk is no reason to stop the program.
    fn write(&mut self, bytes: &[u8]) {
        let _ = self.file.write_all(bytes);
    }

    pub fn add(&mut self, symbol: &Symbol) {
        let Symbol { name, address, code, lines, .. } = symbol;
        if self.format == Perf::Map {
            return self.write(format!("{address:x} {:x} {name}\n", code.len()).as_bytes());
        }
        // perf drops what is dated before the process began.
        let time = symbol.time.max(self.opened);
        if !lines.is_empty() {
            let mut table = fields(&[], &[*address, lines.len() as u64]);
            for (address, line, file) in lines {
                table.extend([&address.to_ne_bytes()[..], &fields(&[*line, 0], &[]), file.as_bytes(), &[0]].concat());
            }
            self.record(DEBUG_INFO, time, &table);
        }
        self.count += 1;
        let load = fields(&[process::id(); 2], &[*address, *address, code.len() as u64, self.count]);
        self.record(CODE_LOAD, time, &[&load, name.as_bytes(), &[0], code].concat());
    }

    fn record(&mut self, kind: u32, time: u64, body: &[u8]) {
        self.write(&[&fields(&[kind, (RECORD_HEADER_SIZE + body.len()) as u32], &[time]), body].concat());
    }
}
