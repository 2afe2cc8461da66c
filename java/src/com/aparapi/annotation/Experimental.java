package com.aparapi.annotation;

/** Marks something that may change. */
public @interface Experimental { }
