<?php
final class Money { const KIND = 'real'; }
require __DIR__ . '/preload_polyfill_class_fallback.inc';
