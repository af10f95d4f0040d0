<?php
// Declarations for editors and static analysers. PHP never loads this file.

/**
 * What is on, what is off and why, the counters of the optimizer and the JIT, and what the JIT gains.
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
 *         side_exits: int, native_entries: int, code_bytes: int, buffer_size: int, buffer_used: int,
 *         buffer_fill: float, time_ms: float, longest_ms: float, requests: int, warm: bool,
 *         recent: array{requests: int, compiled: int, side_exits: int}
 *     },
 *     control: array{
 *         share: float, this_request: bool,
 *         native: array{requests: int, cpu_ms: ?float, margin_ms: ?float, total_requests: int, total_cpu_ms: float},
 *         interpreted: array{requests: int, cpu_ms: ?float, margin_ms: ?float, total_requests: int, total_cpu_ms: float},
 *         speedup: ?float, margin: ?float
 *     }
 * }
 */
function tusk_status(): array
{
}

/**
 * What the optimizer and the JIT did with one function, and why its native code left for the interpreter.
 *
 * @param callable|string $function A callable, or the name of a function or of any method: 'App\Cart::total'.
 * @return array{
 *     name: string, file: string, line: int,
 *     optimizer: array{optimized: bool, oplines_before: ?int, oplines_after: int, passes: array<string, int>},
 *     types: array<string, string>,
 *     jit: array{
 *         state: string, compiled: bool, inlined: bool,
 *         entries: list<array{
 *             kind: 'function'|'loop'|'resume', line: int, native: bool, mode: 'function'|'tracing'|null,
 *             tier: 'quick'|'thorough'|null, compilations: int, code_bytes: int, failure: ?string
 *         }>
 *     },
 *     calls: list<array{line: int, callee: string, inlined: bool, reason: ?string}>,
 *     exits: list<array{function: string, file: string, line: int, count: int, reason: string}>
 * }
 * @throws ValueError If there is no such function, or it is not written in PHP.
 */
function tusk_explain(callable|string $function): array
{
}

/**
 * A page of HTML about everything that has run since PHP started. Needs tusk.report, and shows source code.
 */
function tusk_report(): string
{
}

/**
 * What tusk_status() tells, in Prometheus's text format.
 */
function tusk_metrics(): string
{
}
