<?php
function kind() { return Money::KIND; }
if (class_exists('Money', false)) return;
final class Money { const KIND = 'polyfill'; }
