tracezoom_protos(stored_proto FILES manifest.proto live_run.proto)
tracezoom_protos(api_proto FILES api.proto)
tracezoom_protos(analysis_proto FILES analysis.proto)
target_link_libraries(tracezoom_analysis_proto PUBLIC tracezoom::api_proto)
