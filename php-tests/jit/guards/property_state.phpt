--TEST--
A property is uninitialised, unset, readonly or of the wrong type
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Account { public int $balance; public $owner = 'me'; }
class Token { public readonly int $id; function set($id) { $this->id = $id; return $this->id; } }
function balance($account) { return $account->balance + 1; }
function owner($account) { return $account->owner; }
function store($account, $amount) { $account->balance = $amount; return $account->balance; }
function issue($token) { return ($token ?? new Token)->set(1); }
function reissue($times) { $token = new Token; for ($i = 0; $i < $times; $i++) $token->set($i); return $token->id; }
$open = new Account; $open->balance = 1;
$orphan = new Account; unset($orphan->owner);
$issued = new Token; $issued->set(5);
guard('balance', [$open], [new Account]);
guard('owner', [$open], [$orphan]);
guard('store', [$open, 1], [$open, '2'], [$open, 'x']);
guard('issue', [null], [$issued]);
survives('reissue', [1], [2]);
?>
--EXPECT--
balance(Account) => 2 native
balance(Account) => Error at 5 native, exited
owner(Account) => 'me' native
owner(Account) => NULL {warning at 6} native, exited
store(Account, 1) => 1 native
store(Account, '2') => 2 native, exited
store(Account, 'x') => TypeError at 7 native, exited
issue(NULL) => 1 native
issue(Token) => Error at 4 native, exited
reissue(1) => 0 native
reissue(2) => Error at 4 native
