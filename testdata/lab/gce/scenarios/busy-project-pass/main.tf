resource "google_compute_instance" "app" {
  name         = "app"
  machine_type = "n1-standard-2"

  boot_disk {
    initialize_params {
      image = "projects/lab-project/global/images/base"
    }
  }

  attached_disk {
    source = "spare"
  }

  network_interface {
    network = "default"
  }
}

resource "google_compute_instance_group_manager" "workers" {
  name               = "workers"
  base_instance_name = "worker"
  target_size        = 2

  version {
    instance_template = "projects/lab-project/global/instanceTemplates/t"
  }
}
