tracezoom_protos(stored_proto FILES manifest.proto live_run.proto)
