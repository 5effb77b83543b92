#!/usr/bin/env bats

load support/common

@test "each vector path of this machine finds what a loop over the bytes finds" {
	vectors
}

@test "JSON, whole or damaged, gives the same on each path and in jobs as through jsmn" {
	json_templates
}
