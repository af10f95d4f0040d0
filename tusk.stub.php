<?php
// Declarations for editors and static analysers. PHP never loads this file.

/**
 * What is on, what is off and why, and the counters of the optimizer and the JIT.
 *
 * @return array{
 *     enabled: bool,
 *     notes: list<string>,
 *     optimizer: array{
 *         enabled: bool, functions: int, skipped: int, skips: array<string, int>,
 *         oplines_before: int, oplines_after: int, time_ms: float, passes: array<string, int>
 *     },
 *     jit: array{
 *         mode: 'off'|'function'|'tracing', compiled: int, failed: int, failures: array<string, int>,
 *         side_exits: int, native_entries: int, code_bytes: int, buffer_size: int, time_ms: float
 *     }
 * }
 */
function tusk_status(): array
{
}
