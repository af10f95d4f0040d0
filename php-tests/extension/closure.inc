<?php return fn () => 42;
