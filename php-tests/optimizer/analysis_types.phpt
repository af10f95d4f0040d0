--TEST--
Types through branches, arrays, classes and references
--INI--
tusk.jit=off
tusk.dump=ssa
tusk.dump_filter="narrowed,elements,classes,references,byName"
--FILE--
<?php
function narrowed(int|string|null $value) {
    if ($value === null) return 0.5;
    if (is_int($value)) return $value;
    return $value;
}
function elements(float $weight, string $key) {
    $table = [];
    $table[$key] = $weight;
    foreach ($table as $name => $entry) return $entry;
}
function classes($thing) {
    if ($thing instanceof Countable) return $thing;
    return new Countable;
}
function references() {
    $number = 1;
    $alias = &$number;
    return $number;
}
function byName() {
    $number = 1;
    $$number = 2;
    return $number;
}
?>
--EXPECTF--
narrowed: ; (ssa)
b0: to b1 b2, live $value
  RECV -> $value.3: null|int|string
  TYPE_CHECK $value.3 -> T.4: bool
  JMPZ T.4
b1: below b0
  RETURN 0.5
b2: to b3 b4, below b0, live $value
  pi $value.3 -> $value.0: int|string
  TYPE_CHECK $value.0 -> T.5: bool
  JMPZ T.5
b3: below b2, live $value
  pi $value.0 -> $value.1: int
  RETURN $value.1
b4: below b2, live $value
  pi $value.0 -> $value.2: string
  RETURN $value.2
returns int|float|string

elements: ; (ssa)
b0: to b1 b3, live $weight $key $entry
  RECV -> $weight.0: float
  RECV -> $key.1: string
  ASSIGN $table.2 [] -> $table.3: array of nothing => nothing = [] uncounted
  ASSIGN_DIM $table.3 $key.1 -> $table.4: array of int|string => float
  OP_DATA $weight.0
  FE_RESET_R $table.4 -> T.5: array of int|string => float
b1: to b2 b3, below b0, live $entry
  FE_FETCH_R T.5 $entry.6 -> $entry.7: float; T.8: int|string
b2: below b1, live $entry
  ASSIGN $name.9 T.8 -> $name.10: int|string
  FE_FREE T.5
  RETURN $entry.7
b3: below b0
  FE_FREE T.5
  RETURN null
returns null|float

classes: ; (ssa)
b0: to b1 b2, live $thing
  RECV -> $thing.1: any
  INSTANCEOF $thing.1 "Countable" -> T.2: bool
  JMPZ T.2
b1: below b0, live $thing
  pi $thing.1 -> $thing.0: object instanceof Countable
  RETURN $thing.0
b2: below b0
  NEW "Countable" -> T.3: object instanceof Countable
  DO_FCALL
  RETURN T.3
returns object instanceof Countable

references: ; (ssa)
b0: live $alias
  ASSIGN $number.0 1 -> $number.1: int = 1
  ASSIGN_REF $alias.2 $number.1 -> $alias.3: ref|any; $number.4: ref|any
  RETURN $number.4
returns any

byName: ; (ssa)
b0:
  ASSIGN $number 1
  FETCH_W $number -> T.0: ref|any
  ASSIGN T.0 2
  RETURN $number
returns any
