tracezoom_test(engine FOLDERS .)
# Its brute-force models are too slow unoptimised.
target_compile_options(engine_test PRIVATE -O1)
