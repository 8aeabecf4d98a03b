tracezoom_protos(stored_proto FILES manifest.proto live_run.proto)
tracezoom_protos(api_proto FILES api.proto)
