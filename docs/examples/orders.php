<?php

final class Item
{
    public function __construct(public string $name, public int|float $price, public int $quantity) {}

    public function cost(): int|float
    {
        return $this->price * $this->quantity;
    }
}

function orderTotal(array $items, int $discount): int|float
{
    $total = 0;
    foreach ($items as $item) {
        $total += $item->cost();
        if ($total > 5000) {
            $total -= $discount / 4;
        }
    }
    return $total;
}

function label(Item $item): string
{
    return sprintf('%s × %d', ucfirst($item->name), $item->quantity);
}

$items = [];
for ($i = 0; $i < 200; $i++) {
    $items[] = new Item("item $i", 10 + $i % 7, 1 + $i % 5);
}
$sum = 0;
for ($order = 0; $order < 400_000; $order++) {
    $sum += orderTotal($items, $order < 200_000 ? 8 : 10);
    $line = label($items[$order % 200]);
}
echo $sum, "\n";
